require "minitest/autorun"
require "billing"

# Seeded invoices and credit notes, against the README's nine rules in exact arithmetic.
class BillingModelTest < Minitest::Test
  PERIOD = Date.new(2025, 4, 1)..Date.new(2025, 4, 30)
  Line = Struct.new(:product, :quantity, :rate, :amount, :net, :credited)

  def round(value) = (value <=> 0) * (value.abs + 1/2r).floor
  def pick(choices) = choices.sample(random: @random)
  def table(document) = document.taxes.map { |row| [row.rate, row.base, row.amount] }
  def credited_net(line) = round(Rational(-line.net * line.credited, line.quantity))

  def test_seeded_invoices_and_their_credit_notes
    150.times do |seed|
      @random = Random.new(seed)
      @note = "seed #{seed}"
      @billing = Billing::Service.new
      customer = Billing::Customer.new(id: 1, region: pick(%i[north south islands]), exempt: seed % 15 == 0)
      @billing.add_customer(1, region: customer.region, exempt: customer.exempt)
      items = Array.new(@random.rand(1..6)) { item }
      coupons = %w[WELCOME LOYAL PARTNER].sample(@random.rand(0..3), random: @random)
      lines = items.map { |item| price(customer, **item) }
      coupons.each { |code| discount(lines, Billing::Catalog.coupon(code)) }
      bill = @billing.invoice(1, items, period: PERIOD, coupons: coupons)
      check_invoice(bill, lines)
      check_credit(bill, lines) while lines.any? { |line| line.credited < line.quantity }
      assert_equal 0, @billing.balance(1), @note
    end
  end

  def test_parts_of_units_and_repeated_coupons_are_refused
    billing = Billing::Service.new
    billing.add_customer(1, region: :north)
    items = [{ product: "team", quantity: 3 }]
    assert_raises(Billing::Error) { billing.invoice(1, items, period: PERIOD, coupons: %w[LOYAL LOYAL]) }
    bill = billing.invoice(1, items, period: PERIOD)
    [1.5, 1/2r, -1].each { |count| assert_raises(Billing::Error) { billing.credit(bill.number, { 1 => count }, date: PERIOD.last) } }
    assert_equal ["INV-0001", bill.total], [bill.number, billing.balance(1)]
  end

  def item
    { product: pick(Billing::Catalog::PRODUCTS.keys), quantity: pick([1, 1, 2, 3, 4, 7, 30]),
      days: (PERIOD.first + pick([0, 0, 15, 15, 7, 29]))..PERIOD.last, unused: @random.rand(4).zero? }
  end

  def price(customer, product:, quantity:, days:, unused:)
    entry = Billing::Catalog.product(product)
    amount = round(entry.price * quantity * Rational(days.count, 30) * (unused ? -1 : 1))
    Line.new(entry, quantity, Billing::Catalog.rate(customer, entry), amount, amount, 0)
  end

  def discount(lines, coupon)
    covered = lines.select { |line| line.product.discountable && line.net > 0 }
    sum = covered.sum(&:net)
    value = coupon.kind == :fixed ? [coupon.value, sum].min : round(sum * coupon.value / 100r)
    shares, lost = covered.map { |line| (value * line.net).divmod(sum) }.transpose
    covered.each_with_index { |line, index| line.net -= shares[index] }
    (value - (shares || []).sum).times do
      index = lost.index(lost.max)
      covered[index].net -= 1
      lost[index] = -1
    end
  end

  def check_invoice(bill, lines)
    assert_equal lines.map { [_1.amount, _1.net] }, bill.lines.map { [_1.amount, _1.net] }, @note
    bases = lines.map(&:rate).uniq.sort.to_h { |rate| [rate, lines.select { _1.rate == rate }.sum(&:net)] }
    assert_equal bases.map { |rate, base| [rate, base, round(base * rate / 100)] }, table(bill), @note
    assert_kind_of Integer, bill.total
  end

  def check_credit(bill, lines)
    open = lines.each_index.select { lines[_1].credited < lines[_1].quantity }
    units = open.sample(@random.rand(1..3), random: @random).to_h { [_1 + 1, @random.rand(1..lines[_1].quantity - lines[_1].credited)] }
    before = lines.map { credited_net(_1) }
    units.each { |position, count| lines[position - 1].credited += count }
    after = lines.map { credited_net(_1) }
    rows = units.keys.map { lines[_1 - 1].rate }.uniq.sort.map do |rate|
      old, new = [before, after].map { |nets| nets.zip(lines).sum { |net, line| line.rate == rate ? net : 0 } }
      [rate, new - old, round(new * rate / 100) - round(old * rate / 100)]
    end
    note = @billing.credit(bill.number, units, date: PERIOD.last)
    assert_equal units.sort.map { |position, count| [position, count, after[position - 1] - before[position - 1]] },
                 note.lines.map { [_1.position, _1.quantity, _1.net] }.sort, @note
    assert_equal rows, table(note), @note
    assert_kind_of Integer, note.total
  end
end
