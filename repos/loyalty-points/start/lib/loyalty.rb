require "date"

module Loyalty
  class Error < StandardError; end
  class NotFound < Error; end
  class Refused < Error; end
  class NotEnoughPoints < Refused; end

  def self.count!(value, what)
    raise Refused, "#{what} must be a positive whole number" unless value.is_a?(Integer) && value.positive?

    value
  end
end

require_relative "loyalty/clock"
require_relative "loyalty/catalog"
require_relative "loyalty/journal"
require_relative "loyalty/lot"
require_relative "loyalty/expiry"
require_relative "loyalty/wallet"
require_relative "loyalty/members"
require_relative "loyalty/basket"
require_relative "loyalty/order"
require_relative "loyalty/order_book"
require_relative "loyalty/tiers"
require_relative "loyalty/promotions"
require_relative "loyalty/earning"
require_relative "loyalty/checkout"
require_relative "loyalty/reclaim"
require_relative "loyalty/refunds"
require_relative "loyalty/vouchers"
require_relative "loyalty/gifts"
require_relative "loyalty/statement"
require_relative "loyalty/reports"
require_relative "loyalty/till_feed"
require_relative "loyalty/programme"
