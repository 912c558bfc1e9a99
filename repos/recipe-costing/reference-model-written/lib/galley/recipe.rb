module Galley
  class Recipe
    # The amount is for one batch, in the item's base unit.
    Line = Data.define(:code, :amount)

    attr_reader :code, :dimension, :batch_size, :lines, :keeps, :minutes

    def initialize(code, makes:, lines:, keeps:, minutes:)
      raise Invalid, "#{code} has no lines" if lines.empty?

      @code = code
      @dimension = makes.dimension
      @batch_size = makes.amount
      @lines = lines.freeze
      @keeps = keeps && Galley.whole!(keeps, "the days that a recipe keeps", least: 0)
      @minutes = Galley.whole!(minutes, "the minutes for a batch", least: 0)
    end

    def recipe?
      true
    end

    def to_order?
      keeps.nil?
    end

    def measure(quantity)
      raise Invalid, "#{code} cannot be measured by #{quantity.dimension}" unless quantity.dimension == dimension

      quantity.amount
    end

    def batches_for(amount)
      exact = amount / batch_size
      to_order? ? exact : exact.ceil
    end
  end
end
