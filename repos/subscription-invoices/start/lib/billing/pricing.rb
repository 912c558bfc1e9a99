module Billing
  # Turns ordered items into invoice lines, before coupons.
  #
  # An item is a Hash: product, quantity (default 1), days (a Range of dates within the period, default all of it)
  # and unused (true when that time is handed back).
  class Pricing
    def initialize(customer, period)
      raise Error, "empty period" if period.none?

      @customer = customer
      @period = period
    end

    def lines(items)
      raise Error, "nothing to invoice" if items.empty?

      items.each_with_index.map { |item, index| line(index + 1, **item) }
    end

    private

    def line(position, product:, quantity: 1, days: @period, unused: false)
      check(quantity, days)
      entry = Catalog.product(product)
      full = entry.price * (unused ? -quantity : quantity)
      InvoiceLine.new(
        position: position,
        product: entry,
        quantity: quantity,
        rate: Catalog.rate(@customer, entry),
        amount: Rounding.fraction(full, days.count, @period.count),
        discount: 0
      )
    end

    def check(quantity, days)
      raise Error, "quantity must be a positive whole number" unless quantity.is_a?(Integer) && quantity.positive?
      raise Error, "days must lie within the period" unless days.any? && days.all? { |day| @period.cover?(day) }
    end
  end
end
