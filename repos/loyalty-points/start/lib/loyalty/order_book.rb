module Loyalty
  class OrderBook
    def initialize
      @orders = {}
      @by_member = Hash.new { |all, member_id| all[member_id] = [] }
    end

    def next_reference
      format("ORD-%05d", @orders.size + 1)
    end

    def add(order)
      @by_member[order.member.id] << order
      @orders[order.reference] = order
    end

    def fetch(reference)
      @orders.fetch(reference) { raise NotFound, "no order #{reference}" }
    end

    def placed_by(member, dates)
      @by_member[member.id].select { |order| dates.cover?(order.date) }
    end
  end
end
