require "minitest/autorun"
require "loyalty"

class PointsRulesTest < Minitest::Test
  START = Date.new(2025, 1, 10)
  YEAR_END = Date.new(2026, 1, 31)

  def setup
    @scheme = Loyalty::Programme.new(START)
    { "TENT" => [:camping, 50_000], "LAMP" => [:camping, 5000], "SOCKS" => [:clothing, 250], "CARD" => [:gift_card, 50_000] }
      .each { |sku, (category, price)| @scheme.stock(sku, category: category, price: price) }
    %w[m1 m2].each { |id| @scheme.enrol(id, household: "h") }
  end

  def day(number) = @scheme.advance_to(START + number)
  def grant(points, days) = @scheme.grant("m1", points, last_day: START + days)
  def buy(sku, count = 1, points: 0) = @scheme.purchase("m1", { sku => count }, points: points).reference
  def back(order, sku, count = 1) = @scheme.refund(order, { sku => count })
  def account = @scheme.account("m1")
  def totals(dates = nil) = @scheme.statement("m1", dates).totals

  def test_points_that_come_back_on_their_last_day_can_be_used
    grant(250, 5)
    order = buy("SOCKS", points: 250)
    day 5
    back(order, "SOCKS")
    assert_equal({ START + 5 => 250 }, account.holdings)
    day 6
    assert_equal({ granted: 250, spent: -250, returned: 250, lapsed: -250 }, totals)
  end

  def test_points_that_come_back_too_late_lapse_there_and_then
    grant(250, 5)
    order = buy("SOCKS", points: 250)
    day 9
    assert_equal 250, back(order, "SOCKS").returned
    assert_equal({ returned: 250, lapsed: -250 }, totals(START + 9..START + 9))
    assert_equal [0, { goodwill: 250 }], [@scheme.reports.liability, @scheme.reports.breakage]
    assert_raises(Loyalty::NotEnoughPoints) { buy("SOCKS", points: 1) }
  end

  def test_the_statement_still_names_each_lot_that_lapses
    grant(100, 9)
    grant(200, 5)
    day 10
    lapses = @scheme.statement("m1").entries.select { |entry| entry.kind == :lapsed }
    assert_equal [["lot 1", -100], ["lot 2", -200]], lapses.map { |entry| [entry.reference, entry.points] }.sort
  end

  def test_a_cancelled_voucher_revives_nothing
    grant(100, 5)
    grant(200, 50)
    voucher = @scheme.buy_voucher("m1", :coffee)
    day 6
    @scheme.cancel_voucher(voucher)
    assert_equal [200, { START + 50 => 200 }], [account.balance, account.holdings]
  end

  def test_only_live_points_pay_a_debt
    grant(150, 5)
    lamps = buy("LAMP")
    socks = buy("SOCKS", points: 250)
    back(lamps, "LAMP")
    grant(1, 5)
    assert_equal 99, account.debt
    day 6
    back(socks, "SOCKS")
    assert_equal [0, { YEAR_END => 1 }, -150], [account.debt, account.holdings, totals[:lapsed]]
  end

  def test_lapsed_points_do_not_cover_what_the_same_refund_reclaims
    grant(1000, 5)
    order = buy("LAMP", points: 1000)
    @scheme.give("m1", 160, to: "m2")
    day 6
    back(order, "LAMP")
    assert_equal [0, 160, -160], [account.balance, account.debt, @scheme.statement("m1").closing]
  end

  def test_returns_one_at_a_time_refill_each_lot_with_what_it_gave
    [[300, 10], [400, 30], [300, 20]].each { |points, days| grant(points, days) }
    order = buy("SOCKS", 4, points: 1000)
    held = Array.new(4) { back(order, "SOCKS") && account.holdings.transform_keys { |date| (date - START).to_i } }
    assert_equal [{ 30 => 250 }, { 20 => 100, 30 => 400 }, { 10 => 50, 20 => 300, 30 => 400 }, { 10 => 300, 20 => 300, 30 => 400 }], held
  end

  def test_a_lot_that_is_spent_again_between_returns_gets_no_more_than_it_gave
    grant(250, 10)
    grant(250, 30)
    order = buy("SOCKS", 2, points: 500)
    back(order, "SOCKS")
    buy("SOCKS", points: 250)
    back(order, "SOCKS")
    assert_equal({ START + 10 => 250 }, account.holdings)
  end

  def test_a_lapsed_point_is_waived_once
    order = buy("LAMP", 4)
    buy("SOCKS", 2, points: 500)
    @scheme.advance_to(YEAR_END + 1)
    assert_equal [0, 100, 200, 200], Array.new(4) { back(order, "LAMP").reclaimed }
    assert_equal [500, { purchase: 300 }], [account.debt, @scheme.reports.breakage]
    assert_equal({ earned: 800, spent: -500, lapsed: -300, reclaimed: -500 }, totals)
  end

  def test_points_that_lapse_between_two_returns_are_waived_too
    lamps = buy("LAMP", 4)
    socks = buy("SOCKS", 3, points: 750)
    @scheme.advance_to(YEAR_END + 1)
    assert_equal 150, back(lamps, "LAMP").reclaimed
    back(socks, "SOCKS")
    assert_equal [0, 150, 200], Array.new(3) { back(lamps, "LAMP").reclaimed }
    assert_equal [500, { purchase: 300 }], [account.debt, @scheme.reports.breakage]
  end

  def test_each_lot_of_an_order_has_its_own_waiver
    @scheme.announce("GLOW", category: :camping, dates: START + 1..START + 1, rate: 10, valid_days: 7)
    day 1
    order = buy("LAMP", 2)
    @scheme.give("m1", 400, to: "m2")
    day 9
    assert_equal [200, 600], Array.new(2) { back(order, "LAMP").reclaimed }
    assert_equal [0, 400], [account.balance, account.debt]
  end

  def test_a_refund_lowers_the_tier_from_the_next_day
    tent = buy("TENT")
    assert_equal :base, account.tier
    day 3
    back(tent, "TENT")
    assert_equal [:silver, 100_000], [account.tier, account.to_next_tier]
    assert_equal 300, @scheme.purchase("m1", { "LAMP" => 1 }).earned
    day 4
    assert_equal %i[base silver silver silver base], (0..4).map { |number| @scheme.tier("m1", on: START + number) }
  end

  def test_a_return_is_worked_out_at_the_rate_that_the_order_had
    tent = buy("TENT")
    day 1
    lamps = buy("LAMP", 2)
    day 2
    back(tent, "TENT")
    day 3
    assert_equal 300, back(lamps, "LAMP").reclaimed
    assert_equal({ YEAR_END => 300 }, account.holdings)
  end

  def test_an_order_qualifies_for_365_days_and_its_refund_leaves_with_it
    first = buy("TENT", 3)
    day 200
    buy("TENT")
    card = buy("CARD")
    back(card, "CARD")
    back(first, "TENT")
    day 366
    assert_equal %i[gold silver], [365, 366].map { |number| @scheme.tier("m1", on: START + number) }
    assert_equal 100_000, account.to_next_tier
  end

  def test_refused_refunds_change_nothing
    grant(500, 30)
    order = @scheme.purchase("m1", { "LAMP" => 2, "SOCKS" => 1 }, points: 500).reference
    before = [account, totals]
    [{}, { "LAMP" => 0 }, { "LAMP" => 1.5 }, { "LAMP" => 1, "SOCKS" => 2 }].each do |items|
      assert_raises(Loyalty::Refused) { @scheme.refund(order, items) }
    end
    assert_raises(Loyalty::NotFound) { @scheme.refund(order, { "LAMP" => 1, "TENT" => 1 }) }
    assert_equal before, [account, totals]
    assert_equal ["#{order}/1", 9750, 500, 390], @scheme.refund(order).to_h.values
    assert_raises(Loyalty::Refused) { @scheme.refund(order) }
  end
end
