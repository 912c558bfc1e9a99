require "minitest/autorun"
require "billing"

class BillingRulesTest < Minitest::Test
  PERIOD = Date.new(2025, 3, 1)..Date.new(2025, 3, 30)
  SECOND_HALF = Date.new(2025, 3, 16)..Date.new(2025, 3, 30)
  LATER = Date.new(2025, 3, 20)

  def setup
    @billing = Billing::Service.new
    %i[north south islands].each { |region| @billing.add_customer(region, region: region) }
    @billing.add_customer(:charity, region: :north, exempt: true)
  end

  def item(product, quantity = 1, **rest) = { product: product, quantity: quantity, **rest }
  def invoice(*items, to: :north, coupons: []) = @billing.invoice(to, items, period: PERIOD, coupons: coupons)
  def credit(bill, units) = @billing.credit(bill.number, units, date: LATER)
  def cancel(bill) = @billing.cancel(bill.number, date: LATER)
  def table(rows) = rows.map { |row| [row.rate, row.base, row.amount] }

  def test_unused_time_mirrors_the_charge
    bill = invoice(item("team", days: SECOND_HALF), item("team", days: SECOND_HALF, unused: true))
    assert_equal [1250, -1250], bill.lines.map(&:amount)
    assert_equal 0, bill.total
  end

  def test_negative_amounts_go_to_the_nearest_cent
    bill = invoice(item("api", 7, unused: true), item("api", 5, unused: true), item("api", 30, unused: true))
    assert_equal [-2, -2, -11], bill.lines.map(&:amount)
  end

  def test_line_is_rounded_once
    assert_equal [3749, 32], invoice(item("team", 3, days: SECOND_HALF), item("api", 90)).lines.map(&:amount)
  end

  def test_tax_on_a_negative_invoice
    bill = invoice(item("starter", unused: true))
    assert_equal [-900, -203, -1103], [bill.net, bill.tax, bill.total]
  end

  def test_tax_is_rounded_once_across_categories
    assert_equal [[22.5r, 5239, 1179]], table(invoice(item("storage"), item("support")).taxes)
  end

  def test_tax_has_a_row_for_each_rate_lowest_first
    bill = invoice(item("starter"), item("storage"), item("support"), item("starter"), item("starter"),
                   item("starter"), item("starter"), to: :islands)
    assert_equal [[0, 4904, 0], [4.1r, 335, 14], [8.875r, 4500, 399]], table(bill.taxes)
  end

  def test_decimal_rate_is_exact
    bill = invoice(item("storage", 300), to: :islands)
    assert_equal 4121, bill.tax
    assert_equal(-4121, cancel(bill).tax)
  end

  def test_exempt_customer
    bill = invoice(item("team"), item("handbook"), to: :charity)
    assert_equal [[0, 3749, 0]], table(bill.taxes)
    assert_equal [[0, -1250, 0]], table(credit(bill, { 2 => 1 }).taxes)
  end

  def test_odd_cent_goes_to_the_first_of_equal_lines
    assert_equal [334, 333, 333], invoice(*[item("starter")] * 3, coupons: ["WELCOME"]).lines.map(&:discount)
  end

  def test_odd_cents_go_one_each_to_many_equal_lines
    assert_equal [42] * 16 + [41] * 8, invoice(*[item("starter")] * 24, coupons: ["WELCOME"]).lines.map(&:discount)
  end

  def test_largest_fraction_comes_before_position_and_size
    bill = invoice(item("starter", 4), item("starter"), item("starter", 2), coupons: ["WELCOME"])
    assert_equal [571, 143, 286], bill.lines.map(&:discount)
  end

  def test_tie_between_unequal_lines_goes_to_the_earlier
    bill = invoice(item("starter"), item("starter", 15), coupons: ["WELCOME"])
    assert_equal [63, 937], bill.lines.map(&:discount)
  end

  def test_percentage_is_rounded_once
    assert_equal [113, 113, 112], invoice(*[item("starter")] * 3, coupons: ["LOYAL"]).lines.map(&:discount)
  end

  def test_coupons_apply_in_order
    assert_equal 1525, invoice(item("team"), coupons: %w[WELCOME PARTNER]).discount
    assert_equal 1875, invoice(item("team"), coupons: %w[PARTNER WELCOME]).discount
  end

  def test_fixed_coupon_stops_at_the_lines_it_covers
    bill = invoice(item("support"), item("storage"), item("starter", unused: true), coupons: %w[WELCOME LOYAL])
    assert_equal [0, 335, 0], bill.lines.map(&:discount)
  end

  def test_units_credited_one_at_a_time
    bill = invoice(item("storage", 3))
    notes = Array.new(3) { credit(bill, { 1 => 1 }) }
    assert_equal [-75, -76, -75], notes.map(&:tax)
    assert_equal [[22.5r, -335, -76]], table(notes[1].taxes)
    assert_equal 0, @billing.balance(:north)
  end

  def test_whole_lines_credited_one_at_a_time
    bill = invoice(item("team"), item("storage"), item("audit"))
    assert_equal [-562, -76, -414], [1, 2, 3].map { |position| credit(bill, { position => 1 }).tax }
    assert_equal 0, @billing.balance(:north)
  end

  def test_discounted_net_follows_the_running_total
    bill = invoice(item("team", 4), coupons: ["LOYAL"])
    assert_equal 8746, bill.net
    assert_equal [-2187, -2186, -2187, -2186], Array.new(4) { credit(bill, { 1 => 1 }).net }
  end

  def test_note_lists_only_its_own_rates
    bill = invoice(item("storage", 3), item("handbook", 2))
    assert_equal [[22.5r, -335, -75]], table(credit(bill, { 1 => 1 }).taxes)
    assert_equal [[5, -1250, -63]], table(credit(bill, { 2 => 1 }).taxes)
    assert_equal [[5, -1250, -62], [22.5r, -670, -151]], table(cancel(bill).taxes)
  end

  def test_other_invoices_do_not_enter_the_running_total
    bills = Array.new(2) { invoice(item("storage", 3)) }
    assert_equal [-75, -75, -76, -76], (bills * 2).map { |bill| credit(bill, { 1 => 1 }).tax }
  end

  def test_cancelling_a_change_of_plan
    bill = invoice(item("team", days: SECOND_HALF, unused: true), item("starter", days: SECOND_HALF))
    note = cancel(bill)
    assert_equal [1250, -450], note.lines.map(&:net)
    assert_equal [-980, 980], [bill.total, note.total]
  end

  def test_refused_credits_leave_no_trace
    bill = invoice(item("storage", 3), item("team"))
    credit(bill, { 1 => 1 })
    [{}, { 1 => 0 }, { 1 => 3 }, { 9 => 1 }, { 1 => 1, 2 => 2 }].each do |units|
      assert_raises(Billing::Error) { credit(bill, units) }
    end
    note = credit(bill, { 1 => 1 })
    assert_equal ["CN-0002", -411], [note.number, note.total]
    cancel(bill)
    assert_raises(Billing::Error) { cancel(bill) }
  end

  def test_running_totals_hold_after_every_note
    %i[north south islands].product([[], %w[LOYAL], %w[PARTNER WELCOME]], [1, -1]).each do |region, coupons, step|
      bill = invoice(item("team", 3), item("storage", 5), item("handbook", 3), item("support", 2),
                     item("team", 3, days: SECOND_HALF, unused: true), to: region, coupons: coupons)
      positions = bill.lines.flat_map { |line| [line.position] * line.quantity }
      rows = []
      (step == 1 ? positions : positions.reverse).each_slice(2) do |slice|
        rows += credit(bill, slice.tally).taxes
        rows.group_by(&:rate).each do |rate, group|
          assert_equal (group.sum(&:base) * rate.to_r / 100).round, group.sum(&:amount)
        end
      end
      rows.each { |row| assert_kind_of Integer, row.amount }
      assert_equal 0, @billing.balance(region)
    end
    assert_equal [[0, 0]], @billing.tax_return(PERIOD).map { |row| [row.base, row.amount] }.uniq
  end

  def test_printed_credit_note
    lines = @billing.text(cancel(invoice(item("starter")))).lines.map { |line| line.split.join(" ") }
    assert_equal ["Credit note CN-0001 for INV-0001", "2025-03-20", "1 x Starter seat -9.00", "Net -9.00",
                  "Tax 22.5% of -9.00 -2.03", "Total -11.03"], lines
  end
end
