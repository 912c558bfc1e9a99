module Billing
  class Discounts
    def initialize(codes)
      raise Error, "a coupon can be used once on an invoice" if codes.uniq.size < codes.size

      @coupons = codes.map { |code| Catalog.coupon(code) }
    end

    # Returns the lines, in the same order, with their discounts filled in.
    def apply(lines)
      @coupons.reduce(lines) { |current, coupon| apply_coupon(current, coupon) }
    end

    private

    def apply_coupon(lines, coupon)
      covered = lines.select { |line| line.product.discountable && line.net.positive? }
      nets = covered.map(&:net)
      shares = covered.map(&:position).zip(Allocation.split(value(coupon, nets.sum), nets)).to_h
      lines.map { |line| line.with(discount: line.discount + shares.fetch(line.position, 0)) }
    end

    def value(coupon, base)
      case coupon.kind
      when :percent then Rounding.percent(base, coupon.value)
      when :fixed then [coupon.value, base].min
      else raise Error, "unknown kind of coupon #{coupon.kind}"
      end
    end
  end
end
