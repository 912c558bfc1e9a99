require "date"

module Billing
  class Error < StandardError; end
end

require_relative "billing/rounding"
require_relative "billing/allocation"
require_relative "billing/catalog"
require_relative "billing/documents"
require_relative "billing/pricing"
require_relative "billing/discounts"
require_relative "billing/tax"
require_relative "billing/credit_issuer"
require_relative "billing/ledger"
require_relative "billing/printer"
require_relative "billing/service"
