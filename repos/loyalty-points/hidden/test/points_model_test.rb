require "minitest/autorun"
require "loyalty"

# The README's rules, followed one point at a time. A lot is a Hash, and a point is a reference to its lot.
class PointsModel
  PRODUCTS = { "TENT" => [:camping, 21_000], "LAMP" => [:camping, 1733], "SOCKS" => [:clothing, 349],
               "CARD" => [:gift_card, 5000] }.freeze
  Sale = Struct.new(:date, :rate, :items, :points, :kept, :taken, :lots, :refunds)

  attr_reader :debt, :totals, :sales

  def initialize(today, promotion)
    @today = today
    @promotion = promotion
    @lots = []
    @sales = {}
    @debt = 0
    @totals = Hash.new(0)
  end

  def live = @lots.select { _1[:left] > 0 }.sort_by { _1.values_at(:last_day, :number) }
  def balance = live.sum { _1[:left] }
  def holdings = live.group_by { _1[:last_day] }.map { |day, lots| [day, lots.sum { _1[:left] }] }
  def lapsed = @lots.sum { _1[:lapsed] }

  def advance_to(day)
    @today = day
    tidy
  end

  def spend_before(day)
    @sales.values.select { (1..365).cover?(day - _1.date) }.sum do |sale|
      cash(sale, sale.items) - sale.refunds.sum { |date, amount| date < day ? amount : 0 }
    end
  end

  def tier(day) = { gold: 150_000, silver: 50_000, base: 0 }.find { |_, from| spend_before(day) >= from }.first

  def receive(kind, credits)
    lots = credits.map do |points, last_day|
      @totals[kind] += points
      (@lots << { number: @lots.size, last_day:, left: points, deserved: points, lapsed: 0, waived: 0 }).last
    end
    tidy
    lots
  end

  def spend(kind, points)
    @totals[kind] -= points
    take(points)
  end

  def put_back(points)
    points.each { _1[:left] += 1 }
    @totals[:returned] += points.size
    tidy
  end

  def purchase(reference, items, points)
    value = items.except("CARD").sum { |sku, count| PRODUCTS[sku].last * count }
    rest = points
    shares = items.except("CARD").to_h do |sku, count|
      share = rest * PRODUCTS[sku].last * count / value
      rest -= share
      value -= PRODUCTS[sku].last * count
      [sku, share]
    end
    rate = { base: 4, silver: 6, gold: 10 }[tier(@today)]
    sale = @sales[reference] = Sale.new(@today, rate, items, shares, items.dup, spend(:spent, points), nil, [])
    sale.lots = receive(:earned, worth(sale).zip([Date.new(@today.year + 1, @today.month, -1), @today + 20]))
    worth(sale).sum
  end

  # Returns the cash, the points that came back and the points reclaimed.
  def refund(reference, items)
    sale = @sales[reference]
    before = cash(sale, sale.kept)
    items.each { |sku, count| sale.kept[sku] -= count }
    sale.refunds << [@today, before - cash(sale, sale.kept)]
    back = sale.taken.pop(sale.taken.size - sale.points.keys.sum { points_in(sale, _1, sale.kept[_1]) })
    put_back(back)
    reclaimed = sale.lots.zip(worth(sale)).sum { |lot, deserved| reclaim(lot, deserved) }
    @totals[:reclaimed] -= reclaimed
    tidy
    [items.sum { |sku, count| PRODUCTS[sku].last * count } - back.size, back.size, reclaimed]
  end

  private

  def points_in(sale, sku, kept) = sale.points[sku] - sale.points[sku] * (sale.items[sku] - kept) / sale.items[sku]
  def cash(sale, units) = units.except("CARD").sum { |sku, count| PRODUCTS[sku].last * count - points_in(sale, sku, count) }

  def worth(sale)
    bonus = @promotion.cover?(sale.date) ? cash(sale, sale.kept.slice("TENT", "LAMP")) * 3 / 100 : 0
    [cash(sale, sale.kept) * sale.rate / 100, bonus]
  end

  def reclaim(lot, deserved)
    excess = lot[:deserved] - deserved
    lot[:deserved] = deserved
    excess.times.count do
      if lot[:left] > 0 then lot[:left] -= 1
      elsif lot[:waived] < lot[:lapsed] then (lot[:waived] += 1) && false
      else @debt += 1
      end
    end
  end

  def take(count)
    live.each_with_object([]) do |lot, points|
      part = [lot[:left], count - points.size].min
      lot[:left] -= part
      points.concat([lot] * part)
    end
  end

  def tidy
    live.select { _1[:last_day] < @today }.each do |lot|
      @totals[:lapsed] -= lot[:left]
      lot[:lapsed] += lot[:left]
      lot[:left] = 0
    end
    @debt -= take(@debt).size
  end
end

class PointsModelTest < Minitest::Test
  START = Date.new(2025, 1, 10)
  PROMOTION = START + 5..START + 400

  def test_seeded_households
    10.times do |seed|
      open_scheme(seed)
      60.times do |step|
        @note = "seed #{seed}, step #{step}"
        @id = pick(%w[m1 m1 m1 m2])
        @model = @models[@id]
        send(pick(%i[wait wait purchase purchase refund refund refund refund grant give voucher cancel]))
        compare(@id)
      end
      compare(*@models.keys)
    end
  end

  def pick(choices) = choices.sample(random: @random)

  def open_scheme(seed)
    @random = Random.new(seed)
    @scheme = Loyalty::Programme.new(START)
    PointsModel::PRODUCTS.each { |sku, (category, price)| @scheme.stock(sku, category:, price:) }
    @scheme.announce("CAMP", category: :camping, dates: PROMOTION, rate: 3, valid_days: 20)
    @models = %w[m1 m2].to_h { |id| [@scheme.enrol(id, household: "h"), PointsModel.new(START, PROMOTION)] }
    @vouchers = []
  end

  def wait
    day = @scheme.today + pick([1, 1, 10, 20, 21, 45, 200])
    [@scheme, *@models.values].each { _1.advance_to(day) }
  end

  def purchase
    items = PointsModel::PRODUCTS.keys.sample(@random.rand(1..3), random: @random).to_h { [_1, @random.rand(1..3)] }
    points = @scheme.most_points(@id, items) * pick([0, 2, 3, 3]) / 3
    receipt = @scheme.purchase(@id, items, points:)
    assert_equal @model.purchase(receipt.reference, items, points), receipt.earned, @note
  end

  def refund
    reference, sale = pick(@model.sales.select { |_, candidate| candidate.kept.values.sum > 0 }.to_a)
    return unless sale

    items = sale.kept.select { |_, count| count > 0 }.to_a.sample(pick([1, 1, 2]), random: @random).to_h
    items.transform_values! { pick([1, 1, _1]) }
    slip = @scheme.refund(reference, items)
    assert_equal @model.refund(reference, items), [slip.cash, slip.returned, slip.reclaimed], @note
  end

  def grant
    points = @random.rand(1..600)
    last_day = @scheme.today + pick([0, 10, 20, 60])
    @scheme.grant(@id, points, last_day:)
    @model.receive(:granted, [[points, last_day]])
  end

  def give
    return if @model.balance.zero?

    points = @random.rand(1..@model.balance)
    other = (@models.keys - [@id]).first
    @scheme.give(@id, points, to: other)
    @models[other].receive(:received, @model.spend(:given, points).chunk_while(&:equal?).map { [_1.size, _1.first[:last_day]] })
  end

  def voucher
    return assert_raises(Loyalty::NotEnoughPoints) { @scheme.buy_voucher(@id, :coffee) } if @model.balance < 300

    @vouchers << [@scheme.buy_voucher(@id, :coffee), @model, @model.spend(:spent, 300)]
  end

  def cancel
    code, model, points = @vouchers.shift
    return unless code

    @scheme.cancel_voucher(code)
    model.put_back(points)
  end

  def compare(*ids)
    past = @scheme.today - @random.rand(30)
    @models.slice(*ids).each do |id, model|
      account = @scheme.account(id)
      assert_equal [model.balance, model.debt, model.holdings, model.tier(@scheme.today), model.tier(past)],
                   [account.balance, account.debt, account.holdings.to_a, account.tier, @scheme.tier(id, on: past)], @note
      assert_equal model.totals.reject { |_, points| points.zero? }, @scheme.statement(id).totals, @note
    end
    assert_equal @models.values.sum(&:lapsed), @scheme.reports.breakage.values.sum, @note
  end
end
