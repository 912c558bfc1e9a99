module Galley
  # Selling prices. Food should cost at most the target share of the price before tax.
  class MenuPricing
    TAX = 20/100r
    TARGET_FOOD_COST = 30/100r
    ENDINGS = [50, 95].freeze

    Margin = Data.define(:code, :price, :food, :labour, :left)

    def initialize(costing)
      @costing = costing
    end

    # The lowest price with tax that meets the target and has one of the house's endings.
    def suggest(dish)
      floor = @costing.unit_cost(dish) / TARGET_FOOD_COST * (1 + TAX)
      whole = floor.floor / 100 * 100
      [whole, whole + 100].product(ENDINGS).map(&:sum).find { |price| price >= floor }
    end

    # What each dish leaves at its menu price, the worst first.
    def margins(menu)
      rows = menu.map do |dish, price|
        food = @costing.unit_cost(dish).round
        labour = @costing.unit_labour(dish).round
        Margin.new(code: dish.code, price: price, food: food, labour: labour, left: (price / (1 + TAX)).round - food - labour)
      end
      rows.sort_by { |row| [row.left, row.code] }
    end
  end
end
