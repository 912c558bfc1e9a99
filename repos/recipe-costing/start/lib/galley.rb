require "date"

module Galley
  class Error < StandardError; end
  class NotFound < Error; end
  class Invalid < Error; end
  class NoPrice < Error; end

  def self.whole!(value, what, least: 1)
    raise Invalid, "#{what} must be a whole number, #{least} or more" unless value.is_a?(Integer) && value >= least

    value
  end
end

require_relative "galley/quantity"
require_relative "galley/ingredient"
require_relative "galley/recipe"
require_relative "galley/catalog"
require_relative "galley/recipe_card"
require_relative "galley/recipe_graph"
require_relative "galley/price_list"
require_relative "galley/price_sheet"
require_relative "galley/costing"
require_relative "galley/menu_pricing"
require_relative "galley/labels"
require_relative "galley/store"
require_relative "galley/forecast"
require_relative "galley/bookings"
require_relative "galley/purchasing"
require_relative "galley/plan"
require_relative "galley/planner"
require_relative "galley/sheets"
require_relative "galley/kitchen"
