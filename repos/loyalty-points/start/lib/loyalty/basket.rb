module Loyalty
  # Units of one product, and the points that pay towards them.
  Line = Data.define(:product, :quantity, :points) do
    def value
      product.price * quantity
    end

    def cash
      value - points
    end

    def qualifying_cash
      product.gift_card? ? 0 : cash
    end
  end

  # Turns what was scanned, as in { "TENT" => 1 }, into lines.
  class Basket
    def initialize(catalog, items)
      raise Refused, "the basket is empty" if items.empty?

      @lines = items.map do |sku, quantity|
        Line.new(product: catalog.fetch(sku), quantity: Loyalty.count!(quantity, "a quantity"), points: 0)
      end
    end

    def payable_with_points
      @lines.sum(&:qualifying_cash)
    end

    # Each line takes its share of the points that the lines before it left, rounded down.
    def lines(points)
      raise Refused, "points must be a whole number, 0 or more" unless points.is_a?(Integer) && points >= 0
      raise Refused, "points can pay only #{payable_with_points} of this" if points > payable_with_points

      value = payable_with_points
      @lines.map do |line|
        next line if line.product.gift_card?

        share = points * line.value / value
        points -= share
        value -= line.value
        line.with(points: share)
      end
    end
  end
end
