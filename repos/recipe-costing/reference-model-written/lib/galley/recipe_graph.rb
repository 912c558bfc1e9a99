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
      return if known && known >= depth

      # A recipe that turns out to lie deeper takes all of its parts down with it.
      depths[recipe] = depth
      @catalog.parts(recipe).select(&:recipe?).each { |part| descend(part, depth + 1, depths) }
    end
  end
end
