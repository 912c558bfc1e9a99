module Loyalty
  Account = Data.define(:balance, :debt, :holdings, :tier, :to_next_tier, :vouchers)

  class Programme
    attr_reader :reports

    def initialize(today)
      @clock = Clock.new(today)
      @journal = Journal.new
      @expiry = Expiry.new
      @catalog = Catalog.new
      @orders = OrderBook.new
      @members = Members.new(clock: @clock, journal: @journal, expiry: @expiry)
      @tiers = Tiers.new(@orders)
      @promotions = Promotions.new(@clock)
      earning = Earning.new(@tiers, @promotions)
      @checkout = Checkout.new(clock: @clock, catalog: @catalog, orders: @orders, earning: earning)
      @refunds = Refunds.new(@clock, Reclaim.new(earning))
      @vouchers = Vouchers.new
      @gifts = Gifts.new(@clock)
      @feed = TillFeed.new(self)
      @reports = Reports.new(clock: @clock, members: @members, journal: @journal, expiry: @expiry)
    end

    def today = @clock.today

    def advance_to(date)
      @clock.advance_to(date)
      @expiry.run(date)
      date
    end

    def stock(sku, category:, price:) = @catalog.stock(sku, category, price)
    def announce(code, **terms) = @promotions.announce(code, **terms)
    def enrol(id, household: nil) = @members.enrol(id, household).id

    def purchase(id, items, points: 0)
      @checkout.purchase(@members.fetch(id), items, points)
    end

    def most_points(id, items)
      @checkout.most_points(@members.fetch(id), items)
    end

    # With no items, all that is left of the order.
    def refund(reference, items = nil)
      order = @orders.fetch(reference)
      items ? @refunds.refund(order, items) : @refunds.refund_rest(order)
    end

    def buy_voucher(id, reward) = @vouchers.issue(@members.fetch(id), reward)
    def use_voucher(code) = @vouchers.use(code)
    def cancel_voucher(code) = @vouchers.cancel(code)

    def grant(id, points, last_day: nil)
      @gifts.grant(@members.fetch(id), points, last_day)
    end

    def give(id, points, to:)
      @gifts.give(@members.fetch(id), @members.fetch(to), points)
    end

    def import(text) = @feed.import(text)

    def tier(id, on: today)
      raise Refused, "#{on} has not begun" if on > today

      @tiers.on(@members.fetch(id), on).name
    end

    def account(id)
      member = @members.fetch(id)
      wallet = member.wallet
      Account.new(balance: wallet.balance, debt: wallet.debt, holdings: wallet.holdings, tier: tier(id),
                  to_next_tier: @tiers.shortfall(member, today), vouchers: @vouchers.open_for(member))
    end

    def statement(id, dates = nil)
      member = @members.fetch(id)
      Statement.new(id, @journal.for_member(id), dates || (member.joined_on..today))
    end
  end
end
