module Galley
  # An exact amount in the base unit of its dimension.
  class Quantity
    UNITS = {
      "g" => [:mass, 1], "kg" => [:mass, 1000], "oz" => [:mass, 28.349523125r], "lb" => [:mass, 453.59237r],
      "ml" => [:volume, 1], "l" => [:volume, 1000], "tsp" => [:volume, 5], "tbsp" => [:volume, 15],
      "each" => [:count, 1], "dozen" => [:count, 12], "portion" => [:count, 1]
    }.freeze
    DISPLAY = { mass: %w[g kg], volume: %w[ml l] }.freeze
    FORM = %r{\A(?:(?<packs>\d+) ?x ?)?(?<number>\d+ \d+/[1-9]\d*|\d+/[1-9]\d*|\d+(?:\.\d+)?) ?(?<unit>[a-z]+)\z}

    attr_reader :amount, :dimension

    # Reads "250 g", "1.5 l", "1 1/2 tsp", "6 x 400 g" and "10 portions".
    def self.parse(text)
      match = FORM.match(text.to_s.strip.downcase) or raise Invalid, "unreadable quantity: #{text}"
      dimension, factor = UNITS.fetch(match[:unit].delete_suffix("s")) { raise Invalid, "unknown unit #{match[:unit]}" }
      amount = match[:number].split.sum(&:to_r) * factor * (match[:packs] || 1).to_i
      raise Invalid, "a quantity must be more than nothing" if amount.zero?

      new(amount, dimension)
    end

    def initialize(amount, dimension)
      @amount = amount
      @dimension = dimension
    end

    def to_s
      small, large = DISPLAY[dimension]
      return figure(amount) unless small

      amount >= 1000 ? "#{figure(amount / 1000r)} #{large}" : "#{figure(amount)} #{small}"
    end

    private

    def figure(value)
      format("%.2f", value).sub(/\.?0+\z/, "")
    end
  end
end
