module Billing
  module Tax
    # The tax table for any lines that have a rate and a net.
    #
    # For a credit note, `earlier` holds the tax rows of the invoice's earlier notes. Tax is rounded
    # on the running total at each rate, and the new row carries the part that those rows did not.
    def self.rows(lines, earlier: [])
      lines.group_by(&:rate).sort_by(&:first).map do |rate, group|
        base = group.sum(&:net)
        before = earlier.select { |row| row.rate == rate }
        running_tax = Rounding.percent(before.sum(&:base) + base, rate)
        TaxRow.new(rate: rate, base: base, amount: running_tax - before.sum(&:amount))
      end
    end
  end
end
