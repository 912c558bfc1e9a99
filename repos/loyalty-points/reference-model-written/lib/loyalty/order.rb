module Loyalty
  # The lines are the units that were brought back, with the points that came back for them.
  Refund = Data.define(:reference, :date, :lines) do
    def cash = lines.sum(&:cash)
    def points = lines.sum(&:points)
  end

  class Order
    # A lot that the order earned, and how many of its points the member still deserves.
    Award = Struct.new(:lot, :deserved)

    attr_reader :reference, :member, :date, :lines, :awards, :refunds

    def initialize(reference:, member:, date:, lines:, draws:, lots:)
      @reference = reference
      @member = member
      @date = date
      @lines = lines
      @draws = draws.dup # What has not come back yet.
      @awards = lots.map { |lot| Award.new(lot, lot.size) }
      @refunds = []
    end

    def cash = lines.sum(&:cash)
    def points = lines.sum(&:points)
    def earned = awards.sum { |award| award.lot.size }

    # The lines, less everything that has been refunded, or that had been when the given day began.
    def kept_lines(before: nil)
      counted = before ? refunds.select { |refund| refund.date < before } : refunds
      lines.map do |line|
        back = refunded(line, counted)
        line.with(quantity: line.quantity - back.sum(&:quantity), points: line.points - back.sum(&:points))
      end
    end

    # The line that a refund of more units of this product would have.
    def refund_line(sku, count)
      line = lines.find { |candidate| candidate.product.sku == sku } or raise NotFound, "#{reference} has no #{sku}"
      back = refunded(line)
      units = back.sum(&:quantity) + Loyalty.count!(count, "a quantity")
      raise Refused, "#{reference} has too few #{sku} left" if units > line.quantity

      line.with(quantity: count, points: line.points * units / line.quantity - back.sum(&:points))
    end

    # Records the refund, and returns the draws that it undoes.
    def add_refund(refund)
      @refunds << refund
      owed = refund.points
      undone = []
      while owed.positive?
        draw = @draws.pop
        part = [owed, draw.points].min
        owed -= part
        undone << draw.with(points: part)
        @draws << draw.with(points: draw.points - part) if part < draw.points
      end
      undone
    end

    private

    def refunded(line, counted = refunds)
      counted.flat_map(&:lines).select { |back| back.product == line.product }
    end
  end
end
