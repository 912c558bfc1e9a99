require "minitest/autorun"
require "loyalty"

class ProgrammeTest < Minitest::Test
  START = Date.new(2025, 1, 10)

  def setup
    @scheme = Loyalty::Programme.new(START)
    @scheme.stock("TENT", category: :camping, price: 60_000)
    @scheme.stock("JACKET", category: :clothing, price: 12_000)
    @scheme.enrol("m1")
  end

  def test_a_purchase_earns_points_until_the_month_ends_a_year_later
    assert_equal 2400, @scheme.purchase("m1", { "TENT" => 1 }).earned
    assert_equal({ Date.new(2026, 1, 31) => 2400 }, @scheme.account("m1").holdings)
    @scheme.advance_to(Date.new(2026, 2, 1))
    assert_equal({ earned: 2400, lapsed: -2400 }, @scheme.statement("m1").totals)
  end

  def test_a_prompt_return_undoes_the_purchase
    @scheme.grant("m1", 1000)
    order = @scheme.purchase("m1", { "JACKET" => 1 }, points: 1000)
    slip = @scheme.refund(order.reference)
    assert_equal [11_000, 1000, 440], [slip.cash, slip.returned, slip.reclaimed]
    assert_equal 1000, @scheme.account("m1").balance
  end

  def test_spent_points_are_owed
    order = @scheme.purchase("m1", { "JACKET" => 1 })
    @scheme.buy_voucher("m1", :coffee)
    @scheme.refund(order.reference)
    assert_equal({ "m1" => 300 }, @scheme.reports.debtors)
  end

  def test_the_account_page_shows_no_dates_in_the_past
    @scheme.grant("m1", 1000, last_day: Date.new(2025, 2, 28))
    order = @scheme.purchase("m1", { "JACKET" => 1 }, points: 1000)
    @scheme.advance_to(Date.new(2025, 3, 20))
    @scheme.refund(order.reference)
    assert_empty @scheme.account("m1").holdings
  end

  def test_a_till_log_is_applied_once
    log = "T7-1 SALE m1 JACKET*2\nT7-2 BACK T7-1 JACKET*1\n"
    assert_equal [2, 0], Array.new(2) { @scheme.import(log).applied }
    assert_equal 480, @scheme.account("m1").balance
  end
end
