module Loyalty
  # Takes back the points that an order no longer deserves.
  class Reclaim
    def initialize(earning)
      @earning = earning
    end

    # Returns the points taken or now owed.
    def call(order, reference)
      credits = @earning.credits(order.member, order.kept_lines, order.date).to_h { |credit| [credit.source, credit.points] }
      wallet = order.member.wallet
      total = order.awards.sum do |award|
        excess = award.deserved - credits.fetch(award.lot.source, 0)
        award.deserved -= excess
        recover(wallet, award.lot, excess)
      end
      wallet.book(:reclaimed, total, reference)
      total
    end

    private

    def recover(wallet, lot, points)
      missing = points - lot.take(points)
      waived = lot.waive(missing)
      wallet.charge(missing - waived)
      points - waived
    end
  end
end
