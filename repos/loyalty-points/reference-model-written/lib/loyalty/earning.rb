module Loyalty
  # What lines bought on a given day are worth.
  class Earning
    def initialize(tiers, promotions)
      @tiers = tiers
      @promotions = promotions
    end

    # The tier's credit comes first, and has the source :purchase. A promotion's source is its code.
    def credits(member, lines, date)
      all = [tier_credit(member, lines, date)]
      all += @promotions.running(date).map { |promotion| promotion_credit(promotion, lines, date) }
      all.select { |credit| credit.points.positive? }
    end

    private

    def tier_credit(member, lines, date)
      Credit.new(:purchase, points(lines, @tiers.on(member, date).rate), Date.new(date.year + 1, date.month, -1))
    end

    def promotion_credit(promotion, lines, date)
      covered = lines.select { |line| promotion.covers?(line) }
      Credit.new(promotion.code, points(covered, promotion.rate), date + promotion.valid_days)
    end

    def points(lines, rate)
      lines.sum(&:qualifying_cash) * rate / 100
    end
  end
end
