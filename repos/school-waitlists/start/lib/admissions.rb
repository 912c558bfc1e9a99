require "date"

module Admissions
  class Error < StandardError; end
  class NotFound < Error; end
  class Refused < Error; end
end

require_relative "admissions/calendar"
require_relative "admissions/geography"
require_relative "admissions/schools"
require_relative "admissions/families"
require_relative "admissions/roll"
require_relative "admissions/applications"
require_relative "admissions/offers"
require_relative "admissions/priority"
require_relative "admissions/choices"
require_relative "admissions/waitlists"
require_relative "admissions/letters"
require_relative "admissions/allocator"
require_relative "admissions/deadlines"
require_relative "admissions/casework"
require_relative "admissions/transport"
require_relative "admissions/portal"
require_relative "admissions/reports"
require_relative "admissions/intake"
require_relative "admissions/office"
