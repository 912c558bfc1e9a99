module Galley
  # What must be declared for a dish.
  class Labels
    def initialize(catalog)
      @catalog = catalog
    end

    def allergens(recipe)
      contents(recipe).keys.flat_map(&:allergens).uniq.sort
    end

    # The ingredients by name, with those that hold an allergen in capitals.
    def declaration(recipe)
      names = contents(recipe).keys.sort_by(&:code).map do |ingredient|
        name = ingredient.code.tr("-", " ")
        ingredient.allergens.any? ? name.upcase : name
      end
      "Contains: #{names.join(', ')}."
    end

    # The amount of each ingredient, ready to use, in the given amount of the item.
    def contents(item, amount = 1)
      return { item => amount } unless item.recipe?

      item.lines
          .map { |line| contents(@catalog.fetch(line.code), line.amount * amount / item.batch_size) }
          .reduce { |all, more| all.merge(more) { |_, one, other| one + other } }
    end
  end
end
