module Galley
  # Which recipes go into which.
  class RecipeGraph
    def initialize(catalog)
      @catalog = catalog
    end

    # These recipes and all that go into them, from the plate down.
    def top_down(recipes)
      depths = {}
      recipes.each { |recipe| descend(recipe, 0, depths) }
      depths.sort_by { |recipe, depth| [depth, recipe.code] }.map(&:first)
    end

    def affected_by(code)
      @catalog.recipes.select { |recipe| @catalog.uses?(recipe, code) }
    end

    private

    def descend(recipe, depth, depths)
      known = depths[recipe]
      depths[recipe] = [known || 0, depth].max
      return if known

      @catalog.parts(recipe).select(&:recipe?).each { |part| descend(part, depth + 1, depths) }
    end
  end
end
