module Loyalty
  # Points that change hands without a sale.
  class Gifts
    GOODWILL_LIMIT = 10_000
    GOODWILL_MONTHS = 3

    def initialize(clock)
      @clock = clock
    end

    # An apology from customer care.
    def grant(member, points, last_day)
      last_day ||= @clock.end_of_month(GOODWILL_MONTHS)
      raise Refused, "at most #{GOODWILL_LIMIT} points can be granted" if Loyalty.count!(points, "points") > GOODWILL_LIMIT
      raise Refused, "#{last_day} is in the past" if last_day < @clock.today

      member.wallet.receive([Credit.new(:goodwill, points, last_day)], :granted, "goodwill")
      nil
    end

    def give(giver, recipient, points)
      raise Refused, "a gift needs two members" if giver == recipient
      raise Refused, "gifts stay within a household" unless giver.lives_with?(recipient)

      draws = giver.wallet.spend(Loyalty.count!(points, "points"), :given, "to #{recipient.id}")
      credits = draws.map { |draw| Credit.new(:gift, draw.points, draw.lot.last_day) }
      recipient.wallet.receive(credits, :received, "from #{giver.id}")
      nil
    end
  end
end
