module Billing
  # Turns exact values into whole cents.
  module Rounding
    # The nearest cent, with an exact half going away from zero.
    def self.cents(value)
      raise ArgumentError, "inexact amount: #{value}" if value.is_a?(Float)

      value.to_r.round(half: :up)
    end

    def self.percent(amount, rate)
      cents(amount * rate.to_r / 100)
    end

    def self.fraction(amount, numerator, denominator)
      cents(amount * Rational(numerator, denominator))
    end
  end
end
