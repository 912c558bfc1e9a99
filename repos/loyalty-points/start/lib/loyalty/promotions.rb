module Loyalty
  # Extra points for each 100 cents paid in one category. They can be used for `valid_days` after the day of the order.
  Promotion = Data.define(:code, :category, :dates, :rate, :valid_days) do
    def covers?(line)
      line.product.category == category
    end
  end

  class Promotions
    def initialize(clock)
      @clock = clock
      @promotions = []
    end

    def announce(code, category:, dates:, rate:, valid_days:)
      raise Refused, "a promotion's code is a string" unless code.is_a?(String)
      raise Refused, "promotion #{code} exists" if @promotions.any? { |promotion| promotion.code == code }
      raise Refused, "a promotion is announced before it starts" unless dates.first > @clock.today

      Promotion.new(code, category, dates, Loyalty.count!(rate, "a rate"), Loyalty.count!(valid_days, "a validity"))
               .tap { |promotion| @promotions << promotion }
    end

    def running(date)
      @promotions.select { |promotion| promotion.dates.cover?(date) }
    end
  end
end
