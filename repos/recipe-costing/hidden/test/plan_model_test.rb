require "minitest/autorun"
require "galley"

# Seeded kitchens, against the README's rules. A recipe uses only earlier items, so the model goes through them backwards.
class PlanModelTest < Minitest::Test
  MONDAY = Date.new(2025, 11, 3)
  DAYS = MONDAY..MONDAY + 7
  Item = Struct.new(:code, :usable, :days, :size, :lines, :prices, :minutes)

  def test_seeded_weeks
    40.times do |seed|
      @random = Random.new(seed)
      @note = "seed #{seed}"
      @kitchen = Galley::Kitchen.new
      codes = [*"a".."l"].shuffle(random: @random)
      @items = []
      codes.each_with_index { |code, index| @items << (index < 4 ? ingredient(code) : recipe(code)) }
      @lots = Array.new(6) { lot }
      @bookings = Array.new(12) { booking(_1) }
      compare(@kitchen.plan(DAYS))
      assert_equal (unit_cost(@items.last, MONDAY + 3) * 100).round, @kitchen.cost(codes.last, "100 each", on: MONDAY + 3), @note
    end
  end

  def pick(choices) = choices.sample(random: @random)
  def item(code) = @items.find { _1.code == code }

  def ingredient(code)
    usable = pick([100, 80, 65])
    days = @random.rand(0..4)
    @kitchen.add_ingredient(code, measured_by: :count, usable:, shelf_days: days)
    prices = [["North", -5], ["South", @random.rand(0..4)], ["North", @random.rand(1..6)]].map do |supplier, from|
      price = { supplier:, from: MONDAY + from, size: pick([20, 50, 100]), cents: pick([100, 200, 500]) }
      @kitchen.set_price(code, pack: "#{price[:size]} each", **price.except(:size))
      price
    end
    Item.new(code, Rational(usable, 100), days, nil, nil, prices)
  end

  def recipe(code)
    lines = [pick(@items.first(4)), *Array.new(@random.rand(1..3)) { pick(@items.last(4)) }].map { [_1.code, @random.rand(1..8)] }
    made = Item.new(code, 1, pick([nil, 0, 1, 3]), pick([6, 10, 20]), lines, nil, @random.rand(40))
    @kitchen.write_recipe(code, makes: "#{made.size} each", keeps: made.days, minutes: made.minutes,
                                lines: lines.map { |part, amount| [part, "#{amount} each"] })
    made
  end

  def lot
    chosen = pick(@items.first(6))
    arrives = chosen.lines || @random.rand(3).zero? ? nil : MONDAY + @random.rand(0..4)
    use_by = (arrives || MONDAY - 1) + @random.rand(0..7)
    amount = @random.rand(1..60)
    if arrives
      @kitchen.expect_delivery(chosen.code, "#{amount} each", on: arrives, use_by:)
    else
      @kitchen.count_stock(chosen.code, "#{amount} each", use_by:)
    end
    { code: chosen.code, arrives: arrives || MONDAY, use_by:, amount: }
  end

  def booking(name)
    date = MONDAY + @random.rand(-1..8)
    portions = Array.new(2) { [pick(@items.last(7)).code, @random.rand(1..15)] }.to_h
    @kitchen.book(name, on: date, portions:)
    [date, portions]
  end

  def prices(ingredient, date) = ingredient.prices.select { _1[:from] <= date }.to_h { [_1[:supplier], _1] }.values

  def unit_cost(thing, date)
    return prices(thing, date).map { _1[:cents] / (_1[:size] * thing.usable) }.min unless thing.lines

    thing.lines.sum { |code, amount| amount * unit_cost(item(code), date) } / thing.size
  end

  def shortfall(thing, need, date)
    while need > 0 && (lot = @lots.select { _1[:code] == thing.code && _1[:amount] > 0 && date.between?(_1[:arrives], _1[:use_by]) }
                                   .min_by { _1[:use_by] })
      taken = [need, lot[:amount]].min
      lot[:amount] -= taken
      need -= taken
    end
    need
  end

  def expected_day(date)
    needs = Hash.new(0r)
    @bookings.each { |day, portions| portions.each { |code, number| needs[code] += number } if day == date }
    prep = []
    purchases = []
    @items.reverse_each do |thing|
      next if (short = shortfall(thing, needs[thing.code] / thing.usable, date)).zero?

      if thing.lines
        batches = thing.days ? (short / thing.size).ceil : short / thing.size
        thing.lines.each { |code, amount| needs[code] += amount * batches }
        prep << [thing.code, batches, got = batches * thing.size, (batches * thing.minutes).ceil]
      else
        cents, got, supplier, packs = prices(thing, date).map do |price|
          count = (short / price[:size]).ceil
          [count * price[:cents], count * price[:size], price[:supplier], count]
        end.min
        purchases << [thing.code, supplier, packs, got, cents]
      end
      @lots << { code: thing.code, arrives: date, use_by: date + thing.days, amount: got - short } if thing.days
    end
    [date, prep.sort, purchases.sort]
  end

  def compare(plan)
    assert_equal DAYS.to_a, plan.days.map(&:date)
    plan.days.each do |day|
      assert_equal expected_day(day.date), [day.date, day.prep.map { _1.to_h.values }.sort, day.purchases.map { _1.to_h.values }], @note
      order = day.prep.map(&:code)
      assert order.each_index.none? { order.drop(_1).intersect?(item(order[_1]).lines.map(&:first)) }, "#{@note}: #{order}"
    end
    left = @lots.select { _1[:amount] > 0 && DAYS.cover?(_1[:use_by]) }.group_by { _1.values_at(:use_by, :code) }
    assert_equal left.map { |key, lots| [*key, lots.sum { _1[:amount] }] }.sort, plan.waste.map { _1.to_h.values }, @note
  end
end
