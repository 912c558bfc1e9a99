module Billing
  # Works out the next credit note for an invoice, given the notes that it already has.
  class CreditIssuer
    def initialize(invoice, earlier_notes)
      @invoice = invoice
      @earlier_notes = earlier_notes
    end

    # Units not yet credited, by position.
    def remaining
      @invoice.lines
              .to_h { |line| [line.position, line.quantity - credited(line).sum(&:quantity)] }
              .select { |_, units| units.positive? }
    end

    def issue(units, number:, date:)
      raise Error, "nothing to credit" if units.empty?

      lines = units.map { |position, count| credit_line(@invoice.line(position), count) }.sort_by(&:position)
      CreditNote.new(
        number: number,
        invoice_number: @invoice.number,
        customer_id: @invoice.customer_id,
        date: date,
        lines: lines.freeze,
        taxes: Tax.rows(lines, earlier: @earlier_notes.flat_map(&:taxes)).freeze
      )
    end

    private

    def credit_line(line, count)
      raise Error, "units must be a positive whole number" unless count.is_a?(Integer) && count.positive?

      before = credited(line)
      units = before.sum(&:quantity) + count
      raise Error, "line #{line.position} has too few units left" if units > line.quantity

      net = Rounding.fraction(-line.net, units, line.quantity) - before.sum(&:net)
      CreditLine.new(position: line.position, product: line.product, quantity: count, rate: line.rate, net: net)
    end

    def credited(line)
      @earlier_notes.flat_map(&:lines).select { |credit| credit.position == line.position }
    end
  end
end
