module Galley
  # Quantities are given as text, such as "1.5 kg". Commands return nil.
  class Kitchen
    attr_reader :sheets

    def initialize
      @catalog = Catalog.new
      @graph = RecipeGraph.new(@catalog)
      @prices = PriceList.new
      @store = Store.new
      @bookings = Bookings.new(@catalog)
      @labels = Labels.new(@catalog)
      @sheets = Sheets.new(@catalog)
    end

    def add_ingredient(code, **facts) = done { @catalog.add_ingredient(code, **facts) }
    def write_recipe(code, **terms) = done { @catalog.write_recipe(code, **terms) }
    def set_price(code, **terms) = done { @prices.add(@catalog.ingredient(code), **terms) }

    def read_card(text)
      card = RecipeCard.new(text)
      write_recipe(card.code, **card.terms)
    end

    def read_price_sheet(text, supplier:, from:)
      done { PriceSheet.new(@catalog, text).apply(@prices, supplier: supplier, from: from) }
    end

    def count_stock(code, quantity, use_by:)
      done { @store.count(@catalog.fetch(code), Quantity.parse(quantity), use_by) }
    end

    def expect_delivery(code, quantity, on:, use_by: nil)
      done { @store.expect(@catalog.ingredient(code), Quantity.parse(quantity), on, use_by) }
    end

    def clear_stock(code, on:) = done { @store.clear(@catalog.fetch(code), on) }
    def on_hand(code, on:) = @store.on_hand(@catalog.fetch(code), on)

    def book(name, on:, portions:) = done { @bookings.add(name, on, portions) }
    def cancel(name) = done { @bookings.cancel(name) }

    # The cost of that much of an item, to the nearest cent.
    def cost(code, quantity = "1 portion", on:)
      item = @catalog.fetch(code)
      (costing(on).unit_cost(item) * item.measure(Quantity.parse(quantity))).round
    end

    def cost_breakdown(code, on:)
      costing(on).breakdown(@catalog.recipe(code)).transform_values(&:round)
    end

    def suggested_price(code, on:)
      MenuPricing.new(costing(on)).suggest(@catalog.recipe(code))
    end

    # The menu has prices with tax, by code.
    def margins(menu, on:)
      MenuPricing.new(costing(on)).margins(menu.transform_keys { |code| @catalog.recipe(code) })
    end

    def allergens(code) = @labels.allergens(@catalog.recipe(code))
    def declaration(code) = @labels.declaration(@catalog.recipe(code))
    def recipes_using(code) = @graph.affected_by(@catalog.fetch(code).code).map(&:code).sort

    def plan(dates) = plan_for(@bookings.to_a, dates)

    # What serving these portions on that day would add to the spend of the plan for `within`.
    def event_price(portions, on:, within:)
      raise Invalid, "#{on} is not in the plan" unless within.cover?(on)

      plan_for([*@bookings.to_a, @bookings.draft("enquiry", on, portions)], within).spend - plan(within).spend
    end

    private

    def done
      yield
      nil
    end

    def costing(date)
      Costing.new(@catalog, @prices, date)
    end

    def plan_for(bookings, dates)
      Planner.new(catalog: @catalog, graph: @graph, purchasing: Purchasing.new(@prices), store: @store).call(bookings, dates)
    end
  end
end
