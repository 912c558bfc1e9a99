require "minitest/autorun"
require "billing"

class ServiceTest < Minitest::Test
  PERIOD = Date.new(2025, 3, 1)..Date.new(2025, 3, 30)
  LATER = Date.new(2025, 3, 20)

  def setup
    @billing = Billing::Service.new
    @billing.add_customer("c1", region: :north)
  end

  def invoice(*items, coupons: [])
    @billing.invoice("c1", items, period: PERIOD, coupons: coupons)
  end

  def test_simple_invoice_is_paid
    bill = invoice({ product: "starter", quantity: 2 })
    assert_equal ["INV-0001", 1800, 405, 2205], [bill.number, bill.net, bill.tax, bill.total]
    @billing.pay("c1", 2205, date: LATER)
    assert_equal 0, @billing.balance("c1")
  end

  def test_part_of_a_period
    assert_equal 1250, invoice({ product: "team", days: Date.new(2025, 3, 16)..PERIOD.last }).net
  end

  def test_coupon_leaves_support_alone
    bill = invoice({ product: "team" }, { product: "support" }, coupons: ["LOYAL"])
    assert_equal [312, 0], bill.lines.map(&:discount)
  end

  def test_tax_on_three_products
    assert_equal 1052, invoice({ product: "team" }, { product: "storage" }, { product: "audit" }).tax
  end

  def test_cancelled_invoice_leaves_nothing_owing
    bill = invoice({ product: "starter" })
    assert_equal 1103, bill.total
    assert_equal(-1103, @billing.cancel(bill.number, date: LATER).total)
    assert_equal 0, @billing.balance("c1")
  end

  def test_units_are_credited_once
    bill = invoice({ product: "audit", quantity: 2 })
    assert_equal(-2254, @billing.credit(bill.number, { 1 => 1 }, date: LATER).total)
    assert_raises(Billing::Error) { @billing.credit(bill.number, { 1 => 2 }, date: LATER) }
  end
end
