module Loyalty
  RefundSlip = Data.define(:reference, :cash, :returned, :reclaimed)

  class Refunds
    def initialize(clock, reclaim)
      @clock = clock
      @reclaim = reclaim
    end

    # Items are units by SKU, as in { "LAMP" => 1 }.
    def refund(order, items)
      raise Refused, "nothing to refund" if items.empty?

      lines = items.map { |sku, count| order.refund_line(sku, count) }
      refund = Refund.new(reference: "#{order.reference}/#{order.refunds.size + 1}", date: @clock.today, lines: lines)
      order.member.wallet.put_back(order.add_refund(refund), refund.reference)
      reclaimed = @reclaim.call(order, refund.reference)
      RefundSlip.new(reference: refund.reference, cash: refund.cash, returned: refund.points, reclaimed: reclaimed)
    end

    def refund_rest(order)
      rest = order.kept_lines.select { |line| line.quantity.positive? }
      refund(order, rest.to_h { |line| [line.product.sku, line.quantity] })
    end
  end
end
