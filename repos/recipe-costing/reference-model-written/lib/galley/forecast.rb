module Galley
  Waste = Data.define(:date, :code, :amount)

  # The store as it will be while a plan is followed.
  class Forecast
    def initialize(store)
      @lots = store.lots.group_by(&:code)
    end

    # Takes what it can, the earliest use-by date first, and returns the shortfall.
    def take(code, amount, date)
      @lots.fetch(code, []).select { |lot| lot.usable_on?(date) }.sort_by(&:use_by).reduce(amount) do |wanted, lot|
        taken = [wanted, lot.amount].min
        lot.amount -= taken
        wanted - taken
      end
    end

    def keep(code, amount, date, days)
      (@lots[code] ||= []) << Lot.new(code, amount, date, date + days)
    end

    def waste(dates)
      spoilt = @lots.values.flatten.select { |lot| lot.amount.positive? && dates.cover?(lot.use_by) }
      spoilt.group_by { |lot| [lot.use_by, lot.code] }.sort_by(&:first).map do |(date, code), lots|
        Waste.new(date: date, code: code, amount: lots.sum(&:amount))
      end
    end
  end
end
