module Galley
  # Works out one plan. Make a new one each time.
  class Planner
    def initialize(catalog:, graph:, purchasing:, store:)
      @catalog = catalog
      @graph = graph
      @purchasing = purchasing
      @forecast = Forecast.new(store)
    end

    def call(bookings, dates)
      raise Invalid, "a plan needs at least one day" if dates.none?

      by_date = bookings.group_by(&:date)
      days = dates.map { |date| plan_day(date, by_date.fetch(date, [])) }
      Plan.new(days: days, waste: @forecast.waste(dates))
    end

    private

    def plan_day(date, bookings)
      needs = Hash.new(0r)
      bookings.each { |booking| booking.portions.each { |code, number| needs[code] += number } }
      recipes = @graph.top_down(needs.keys.map { |code| @catalog.recipe(code) })
      prep = recipes.filter_map { |recipe| make(recipe, needs, date) }
      ingredients = needs.keys.sort.map { |code| @catalog.fetch(code) }.reject(&:recipe?)
      purchases = ingredients.filter_map { |ingredient| buy(ingredient, needs, date) }
      Day.new(date: date, prep: prep.reverse, purchases: purchases)
    end

    def make(recipe, needs, date)
      shortfall = @forecast.take(recipe.code, needs[recipe.code], date)
      return if shortfall.zero?

      batches = recipe.batches_for(shortfall)
      amount = batches * recipe.batch_size
      recipe.lines.each { |line| needs[line.code] += line.amount * batches }
      @forecast.keep(recipe.code, amount - shortfall, date, recipe.keeps) unless recipe.to_order?
      Prep.new(code: recipe.code, batches: batches, amount: amount, minutes: (recipe.minutes * batches).ceil)
    end

    def buy(ingredient, needs, date)
      # Recipes give amounts ready to use. The store and the packs are as bought.
      shortfall = @forecast.take(ingredient.code, ingredient.untrimmed(needs[ingredient.code]), date)
      return if shortfall.zero?

      purchase, spare = @purchasing.cover(ingredient, shortfall, date)
      @forecast.keep(ingredient.code, spare, date, ingredient.shelf_days)
      purchase
    end
  end
end
