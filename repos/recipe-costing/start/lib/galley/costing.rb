module Galley
  # Exact costs at one day's prices.
  class Costing
    LABOUR_CENTS_AN_HOUR = 1800

    def initialize(catalog, prices, date)
      @catalog = catalog
      @prices = prices
      @date = date
      @unit_costs = {}
    end

    # For one gram, millilitre or portion, ready to use.
    def unit_cost(item)
      @unit_costs[item.code] ||=
        if item.recipe?
          breakdown(item).values.sum / item.batch_size
        else
          @prices.on(item, @date).map(&:unit_cost).min
        end
    end

    # The cost of one batch, by the items that the recipe names.
    def breakdown(recipe)
      recipe.lines.each_with_object(Hash.new(0)) do |line, costs|
        costs[line.code] += line.amount * unit_cost(@catalog.fetch(line.code))
      end
    end

    def unit_labour(item)
      return 0 unless item.recipe?

      own = Rational(item.minutes * LABOUR_CENTS_AN_HOUR, 60)
      (own + item.lines.sum { |line| line.amount * unit_labour(@catalog.fetch(line.code)) }) / item.batch_size
    end
  end
end
