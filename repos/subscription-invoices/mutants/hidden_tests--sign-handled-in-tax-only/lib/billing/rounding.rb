module Billing
  # Turns exact values into whole cents.
  module Rounding
    HALF = Rational(1, 2)

    def self.cents(value)
      raise ArgumentError, "inexact amount: #{value}" if value.is_a?(Float)

      (value + HALF).floor
    end

    def self.percent(amount, rate)
      (amount * rate.to_r / 100).round
    end

    def self.fraction(amount, numerator, denominator)
      cents(amount * Rational(numerator, denominator))
    end
  end
end
