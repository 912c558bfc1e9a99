module Loyalty
  class Tiers
    Tier = Data.define(:name, :threshold, :rate)

    LADDER = [Tier.new(:base, 0, 4), Tier.new(:silver, 50_000, 6), Tier.new(:gold, 150_000, 10)].freeze
    WINDOW_DAYS = 365

    def initialize(orders)
      @orders = orders
    end

    def on(member, date)
      spend = qualifying_spend(member, date)
      LADDER.select { |tier| spend >= tier.threshold }.last
    end

    # The spend that the next tier would have needed, or nil at the top.
    def shortfall(member, date)
      spend = qualifying_spend(member, date)
      above = LADDER.find { |tier| tier.threshold > spend }
      above && above.threshold - spend
    end

    private

    def qualifying_spend(member, date)
      orders = @orders.placed_by(member, (date - WINDOW_DAYS)...date)
      orders.flat_map { |order| order.kept_lines(before: date) }.sum(&:qualifying_cash)
    end
  end
end
