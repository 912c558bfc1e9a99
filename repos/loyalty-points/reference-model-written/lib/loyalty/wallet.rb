module Loyalty
  # One member's lots and debt.
  class Wallet
    attr_reader :member_id, :debt

    def initialize(member_id, clock:, journal:, expiry:)
      @member_id = member_id
      @clock = clock
      @journal = journal
      @expiry = expiry
      @lots = []
      @debt = 0
    end

    def lots
      @lots.dup
    end

    def balance
      @lots.sum(&:left)
    end

    # Points by last day, the earliest first.
    def holdings
      spendable.group_by(&:last_day).transform_values { |group| group.sum(&:left) }
    end

    # Returns the new lots, one for each credit.
    def receive(credits, kind, reference)
      added = credits.map { |credit| open_lot(credit) }
      book(kind, added.sum(&:size), reference)
      pay_debt
      added
    end

    # Returns the draws, in the order in which they were made.
    def spend(points, kind, reference)
      raise NotEnoughPoints, "#{member_id} has only #{balance} points" if points > balance

      book(kind, points, reference)
      draw(points)
    end

    def put_back(draws, reference)
      draws.each { |draw| draw.lot.refill(draw.points) }
      book(:returned, draws.sum(&:points), reference)
      draws.map(&:lot).each { |lot| lapse(lot, on: @clock.today) if lot.last_day < @clock.today }
      pay_debt
    end

    # Takes the points whether or not the member has them.
    def charge(points)
      @debt += points
      pay_debt
    end

    def lapse(lot, on:)
      @journal.record(member_id, on, :lapsed, lot.lapse, "lot #{lot.number}")
    end

    def book(kind, points, reference)
      @journal.record(member_id, @clock.today, kind, points, reference)
    end

    private

    def open_lot(credit)
      lot = Lot.new(number: @lots.size + 1, source: credit.source, size: credit.points, last_day: credit.last_day)
      @lots << lot
      @expiry.watch(self, lot)
      lot
    end

    def spendable
      @lots.reject(&:empty?).sort_by { |lot| [lot.last_day, lot.number] }
    end

    def draw(points)
      spendable.filter_map do |lot|
        taken = lot.take(points)
        points -= taken
        Draw.new(lot, taken) if taken.positive?
      end
    end

    def pay_debt
      @debt -= draw(@debt).sum(&:points)
    end
  end
end
