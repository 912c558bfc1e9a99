module Loyalty
  Receipt = Data.define(:reference, :cash, :points, :earned)

  class Checkout
    def initialize(clock:, catalog:, orders:, earning:)
      @clock = clock
      @catalog = catalog
      @orders = orders
      @earning = earning
    end

    def purchase(member, items, points)
      lines = Basket.new(@catalog, items).lines(points)
      reference = @orders.next_reference
      draws = member.wallet.spend(points, :spent, reference)
      lots = member.wallet.receive(@earning.credits(member, lines, @clock.today), :earned, reference)
      order = Order.new(reference: reference, member: member, date: @clock.today, lines: lines, draws: draws, lots: lots)
      @orders.add(order)
      Receipt.new(reference: reference, cash: order.cash, points: order.points, earned: order.earned)
    end

    # The most points that the member could put towards these items.
    def most_points(member, items)
      [Basket.new(@catalog, items).payable_with_points, member.wallet.balance].min
    end
  end
end
