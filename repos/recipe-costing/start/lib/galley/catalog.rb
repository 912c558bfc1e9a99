module Galley
  # Ingredients and recipes, which share one set of codes.
  class Catalog
    def initialize
      @items = {}
    end

    def add_ingredient(code, **facts)
      raise Invalid, "#{code} exists" if @items.key?(code)

      @items[code] = Ingredient.new(code, **facts)
    end

    # Adds a recipe, or revises it. Lines are pairs of a code and a quantity, and may name an item more than once.
    def write_recipe(code, makes:, lines:, keeps: nil, minutes: 0)
      measured = lines.map { |item, text| Recipe::Line.new(item, fetch(item).measure(Quantity.parse(text))) }
      recipe = Recipe.new(code, makes: Quantity.parse(makes), lines: measured, keeps: keeps, minutes: minutes)
      check_revision(recipe) if @items.key?(code)
      @items[code] = recipe
    end

    def fetch(code)
      @items.fetch(code) { raise NotFound, "no item #{code}" }
    end

    def ingredient(code)
      fetch(code).tap { |item| raise Invalid, "#{code} is a recipe" if item.recipe? }
    end

    def recipe(code)
      fetch(code).tap { |item| raise Invalid, "#{code} is an ingredient" unless item.recipe? }
    end

    def recipes
      @items.values.select(&:recipe?)
    end

    def parts(recipe)
      recipe.lines.map { |line| fetch(line.code) }.uniq
    end

    def uses?(item, code)
      item.recipe? && parts(item).any? { |part| part.code == code || uses?(part, code) }
    end

    private

    def check_revision(revised)
      code = revised.code
      raise Invalid, "#{code} must stay measured as it is" unless recipe(code).dimension == revised.dimension
      raise Invalid, "#{code} would be part of itself" if uses?(revised, code)
    end
  end
end
