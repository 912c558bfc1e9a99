module Galley
  # One supplier's price for one pack. With no cents, the supplier has stopped selling it.
  Price = Data.define(:ingredient, :supplier, :size, :cents, :from) do
    def usable_size
      ingredient.trimmed(size)
    end

    def unit_cost
      cents / usable_size
    end
  end

  class PriceList
    def initialize
      @prices = Hash.new { |all, code| all[code] = {} }
    end

    # A second price from the same supplier and date corrects the first.
    def add(ingredient, supplier:, pack:, cents:, from:)
      size = ingredient.measure(Quantity.parse(pack))
      record(Price.new(ingredient, supplier, size, Galley.whole!(cents, "a price"), from))
    end

    def delist(ingredient, supplier:, from:)
      record(Price.new(ingredient, supplier, nil, nil, from))
    end

    # One price for each supplier who sells it on that day.
    def on(ingredient, date)
      begun = @prices[ingredient.code].values.select { |price| price.from <= date }
      current = begun.group_by(&:supplier).values.map { |history| history.max_by(&:from) }.select(&:cents)
      raise NoPrice, "nobody sells #{ingredient.code} on #{date}" if current.empty?

      current
    end

    private

    def record(price)
      @prices[price.ingredient.code][[price.supplier, price.from]] = price
    end
  end
end
