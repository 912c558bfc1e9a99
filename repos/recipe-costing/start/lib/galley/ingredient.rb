module Galley
  class Ingredient
    ALLERGENS = %i[celery egg fish gluten milk mustard nuts sesame soya].freeze

    attr_reader :code, :dimension, :shelf_days, :allergens

    # `density` is in grams a millilitre, and `piece` is the weight of one, such as "60 g".
    def initialize(code, measured_by:, shelf_days:, usable: 100, density: nil, piece: nil, allergens: [])
      raise Invalid, "unknown measure #{measured_by}" unless %i[mass volume count].include?(measured_by)
      raise Invalid, "at most 100% is usable" if Galley.whole!(usable, "the usable percentage") > 100
      raise Invalid, "unknown allergen" unless (allergens - ALLERGENS).empty?

      @code = code
      @dimension = measured_by
      @shelf_days = Galley.whole!(shelf_days, "a shelf life", least: 0)
      @usable = Rational(usable, 100)
      @allergens = allergens
      @grams = { mass: 1, volume: density&.to_s&.to_r, count: piece && Quantity.parse(piece).amount }
    end

    def recipe?
      false
    end

    def measure(quantity)
      return quantity.amount if quantity.dimension == dimension

      quantity.amount * grams_in(quantity.dimension) / grams_in(dimension)
    end

    def trimmed(amount)
      amount * @usable
    end

    def untrimmed(amount)
      amount / @usable
    end

    private

    def grams_in(measure)
      @grams[measure] or raise Invalid, "#{code} cannot be measured by #{measure}"
    end
  end
end
