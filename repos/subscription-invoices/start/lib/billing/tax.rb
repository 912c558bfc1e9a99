module Billing
  module Tax
    # The tax table for any lines that have a rate and a net.
    def self.rows(lines)
      lines.group_by(&:rate).sort_by(&:first).map do |rate, group|
        TaxRow.new(
          rate: rate,
          base: group.sum(&:net),
          amount: group.sum { |line| Rounding.percent(line.net, rate) }
        )
      end
    end
  end
end
