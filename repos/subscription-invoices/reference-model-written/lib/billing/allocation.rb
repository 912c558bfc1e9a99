module Billing
  module Allocation
    # Splits a number of cents in proportion to positive weights. The parts add up to the total.
    # Leftover cents go to the parts that lost the largest fractions, the earlier one first on a tie.
    def self.split(total, weights)
      return [] if weights.empty?

      sum = weights.sum
      exact = weights.map { |weight| Rational(total * weight, sum) }
      parts = exact.map(&:floor)
      ranked = parts.each_index.sort_by { |index| [-(exact[index] - parts[index]), index] }
      ranked.first(total - parts.sum).each { |index| parts[index] += 1 }
      parts
    end
  end
end
