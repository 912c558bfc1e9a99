require "date"
require "minitest/autorun"
require "open3"

# Black-box tests of the engine's command line.
class EngineTest < Minitest::Test
  BINARY = File.expand_path("../engine/target/debug/stock-engine", __dir__)
  SHIP = "2031-03-01"

  def test_example_from_the_brief
    assert_plan <<~IN, <<~OUT
      LOT L1 milk 6 2031-03-20
      LOT L2 milk 4 2031-03-10
      LOT L3 milk 9 2031-03-02
      ORDER cafe milk 5 2 7 partial
      ORDER school milk 10 2 7 partial
    IN
      PICK cafe L2 3
      DONE cafe 3 2
      PICK school L2 1
      PICK school L1 6
      DONE school 7 3
      LEFT L3 9
    OUT
  end

  def test_empty_input
    assert_plan "", ""
  end

  def test_spaces_and_blank_lines_are_ignored
    assert_plan "\n  LOT  L1   milk 6 2031-03-20  \n   \nORDER a milk 2 1 0 partial", "PICK a L1 2\nDONE a 2 0\nLEFT L1 4\n"
  end

  def test_lots_are_drawn_by_expiry_and_left_in_input_order
    assert_plan <<~IN, <<~OUT
      ORDER a milk 7 1 0 partial
      LOT Z milk 5 2032-01-01
      LOT B milk 5 2031-12-31
      LOT old milk 5 2031-02-28
      LOT C milk 5 2031-04-01
    IN
      PICK a C 5
      PICK a B 2
      DONE a 7 0
      LEFT Z 5
      LEFT B 3
      LEFT old 5
    OUT
  end

  def test_equal_expiry_goes_by_name_in_byte_order
    assert_plan <<~IN, <<~OUT
      LOT a1 milk 1 2031-04-01
      LOT L9 milk 1 2031-04-01
      LOT L10 milk 1 2031-04-01
      ORDER a milk 3 1 0 partial
    IN
      PICK a L10 1
      PICK a L9 1
      PICK a a1 1
      DONE a 3 0
    OUT
  end

  def test_skus_do_not_mix
    assert_plan <<~IN, <<~OUT
      LOT L1 milk 4 2031-04-01
      LOT L2 eggs 9 2031-03-05
      ORDER a milk 6 1 0 partial
      ORDER b Milk 6 1 0 partial
      ORDER c eggs 6 1 0 partial
    IN
      PICK a L1 4
      DONE a 4 2
      DONE b 0 6
      PICK c L2 6
      DONE c 6 0
      LEFT L2 3
    OUT
  end

  def test_lot_expiring_on_the_ship_date
    assert_usable true, SHIP, SHIP, 0
    assert_usable false, SHIP, SHIP, 1
    assert_usable false, SHIP, "2031-02-28", 0
  end

  def test_shelf_life_across_months_and_years
    assert_days 7, "2031-03-01", "2031-03-08"
    assert_days 31, "2031-07-31", "2031-08-31"
    assert_days 1, "2031-12-31", "2032-01-01"
    assert_days 3649, "2031-03-01", "2041-02-25"
  end

  def test_shelf_life_across_leap_days
    assert_days 1, "2031-02-28", "2031-03-01"
    assert_days 2, "2032-02-28", "2032-03-01"
    assert_days 2, "2000-02-28", "2000-03-01"
    assert_days 1, "2100-02-28", "2100-03-01"
    assert_days 366, "2099-12-31", "2101-01-01"
    assert_days 367, "2399-12-31", "2401-01-01"
  end

  def test_urgent_orders_draw_first_but_print_in_input_order
    assert_plan <<~IN, <<~OUT
      LOT L1 milk 4 2031-03-05
      LOT L2 milk 4 2031-03-09
      ORDER last milk 5 9 0 partial
      ORDER second milk 5 4 0 partial
      ORDER first milk 5 1 0 partial
    IN
      DONE last 0 5
      PICK second L2 3
      DONE second 3 2
      PICK first L1 4
      PICK first L2 1
      DONE first 5 0
    OUT
  end

  def test_longer_shelf_life_is_served_first_within_a_priority
    assert_allocated [2, 8], 10, ["8 3 0 partial", "8 3 10 partial"]
  end

  def test_priority_comes_before_shelf_life
    assert_allocated [2, 8], 10, ["8 3 10 partial", "8 2 0 partial"]
  end

  def test_a_group_shares_only_what_is_usable_and_left
    assert_plan <<~IN, <<~OUT
      LOT soon milk 50 2031-03-03
      LOT late milk 10 2031-06-01
      ORDER a milk 6 2 30 partial
      ORDER urgent milk 4 1 10 partial
      ORDER c milk 20 3 0 partial
      ORDER b milk 12 2 30 partial
    IN
      PICK a late 2
      DONE a 2 4
      PICK urgent late 4
      DONE urgent 4 0
      PICK c soon 20
      DONE c 20 0
      PICK b late 4
      DONE b 4 8
      LEFT soon 30
    OUT
  end

  def test_a_group_draws_in_input_order
    assert_plan <<~IN, <<~OUT
      LOT L1 milk 2 2031-03-05
      LOT L2 milk 5 2031-03-09
      ORDER z milk 2 1 0 partial
      ORDER a milk 5 1 0 whole
    IN
      PICK z L1 2
      DONE z 2 0
      PICK a L2 5
      DONE a 5 0
    OUT
  end

  def test_spare_units_go_to_the_largest_remainders
    assert_allocated [5, 3, 2], 10, partial(11, 7, 4)
    assert_allocated [3, 1, 1], 5, partial(7, 2, 2)
    assert_allocated [0, 3], 3, partial(1, 100)
  end

  def test_equal_remainders_go_to_the_larger_order
    assert_allocated [0, 2], 2, partial(1, 3)
    assert_allocated [1, 4, 1], 6, partial(3, 7, 2)
  end

  def test_equal_orders_go_by_input_order
    assert_allocated [4, 4, 3], 11, partial(5, 5, 5)
    assert_allocated [1, 0, 0], 1, partial(5, 5, 5)
  end

  def test_shares_of_the_largest_quantities_are_exact
    assert_allocated [162_647_058_828, 232_352_941_176], 395_000_000_004, partial(700_000_000_017, 10**12)
    assert_allocated [333_333_333_333, 333_333_333_334, 333_333_333_333], 10**12, partial(10**12 - 1, 10**12, 10**12)
  end

  def test_short_whole_order_leaves_its_units_to_the_group
    assert_allocated [0, 4, 6], 10, ["6 1 0 whole", *partial(6, 9)]
  end

  def test_short_whole_order_leaves_its_units_to_later_groups
    assert_allocated [0, 7], 10, ["11 1 0 whole", "7 2 0 whole"]
  end

  def test_whole_orders_leave_one_at_a_time_latest_first
    assert_allocated [7, 0], 10, ["7 1 0 whole", "7 1 0 whole"]
    assert_allocated [0, 5, 0], 10, ["6 1 0 whole", "5 1 0 whole", "5 1 0 whole"]
    assert_allocated [4, 5, 0], 10, ["4 1 0 whole", "5 1 0 whole", "6 1 0 whole"]
  end

  def test_an_order_that_left_the_group_does_not_return
    assert_allocated [0, 0], 10, ["20 1 0 whole", "5 1 0 whole"]
  end

  def test_whole_order_filled_by_a_spare_unit_stays
    assert_allocated [8, 1], 9, ["9 1 0 partial", "1 1 0 whole"]
    assert_allocated [0, 1], 9, ["10 1 0 whole", "1 1 0 whole"]
  end

  def test_values_at_their_limits
    name = "a-Z_9#{"x" * 27}"
    assert_plan "LOT #{name} #{name} 1000000000000 2999-12-31\nORDER #{name} #{name} 1 9 3650 whole\n",
                "PICK #{name} #{name} 1\nDONE #{name} 1 0\nLEFT #{name} 999999999999\n", ship: "2000-01-01"
  end

  def test_syntax_errors
    ["STOCK L1 milk 5 2031-04-01", "lot L1 milk 5 2031-04-01", "LOT", "LOT L1 milk 5", "LOT L1 milk 0 2031-04-01 x",
     "ORDER a milk 5 1 0", "ORDER a milk 5 1 0 whole x"].each { |line| assert_error "1 syntax", "#{line}\n" }
  end

  def test_bad_names
    ["a.b", "x" * 33, "café"].each do |name|
      assert_error "1 value", "LOT #{name} milk 5 2031-04-01\n"
      assert_error "1 value", "ORDER a #{name} 5 1 0 partial\n"
    end
  end

  def test_bad_quantities
    %w[0 -1 +5 1.5 five 1000000000001 99999999999999999999999999999999999999999].each do |quantity|
      assert_error "1 value", "LOT L1 milk #{quantity} 2031-04-01\n"
      assert_error "1 value", "ORDER a milk #{quantity} 1 0 partial\n"
    end
  end

  def test_bad_order_terms
    ["0 0 partial", "10 0 partial", "1 -1 partial", "1 3651 partial", "1 0 all", "1 0 WHOLE"].each do |terms|
      assert_error "1 value", "ORDER a milk 5 #{terms}\n"
    end
  end

  def test_bad_dates
    %w[2031-02-29 2100-02-29 2031-04-31 2031-13-01 2031-00-10 2031-01-00 2031-4-01 2031-+4-01 2031/04/01 20310401
       1999-12-31 3000-01-01].each { |date| assert_error "1 value", "LOT L1 milk 5 #{date}\n" }
  end

  def test_duplicates
    assert_error "2 duplicate", "LOT L1 milk 5 2031-04-01\nLOT L1 eggs 5 2031-04-01\n"
    assert_error "2 duplicate", "ORDER a milk 5 1 0 partial\nORDER a eggs 5 1 0 partial\n"
    assert_error "2 value", "LOT L1 milk 5 2031-04-01\nLOT L1 milk 0 2031-04-01\n"
    assert_plan "LOT a milk 5 2031-04-01\nLOT A eggs 1 2031-04-01\nORDER a milk 5 1 0 partial\n",
                "PICK a a 5\nDONE a 5 0\nLEFT A 1\n"
  end

  def test_only_the_first_bad_line_is_reported
    assert_error "5 duplicate", "\nLOT L1 milk 5 2031-04-01\nORDER a milk 5 1 0 partial\n\nLOT L1 milk 5 2031-04-01\nnonsense\n"
  end

  def test_usage
    [[], ["2031-02-30"], ["tomorrow"], [SHIP, SHIP]].each do |arguments|
      assert_equal ["ERROR 0 usage\n", 1], engine("", arguments), "arguments: #{arguments}"
    end
  end

  def test_the_length_of_every_month
    (1..12).each do |month|
      last = Date.new(2032, month, -1)
      assert_days 1, last.iso8601, last.next_day.iso8601
      assert_error "1 value", "LOT L1 milk 5 #{last.strftime("%Y-%m")}-#{last.day + 1}\n"
    end
  end

  def test_bad_names_in_the_other_fields
    assert_error "1 value", "LOT L1 a.b 5 2031-04-01\n"
    assert_error "1 value", "ORDER a.b milk 5 1 0 partial\n"
  end

  def test_random_days_agree_with_the_rules_applied_unit_by_unit
    (1..40).each do |seed|
      random = Random.new(seed)
      pick = ->(values) { values.to_a.sample(random:) }
      ship = Date.new(pick.([2000, 2031, 2032, 2100, 2399]), pick.([2, 12]), 26)
      lots = %w[A B a L10 L9 _ -].shuffle(random:).take(pick.(2..7)).map do |name|
        { name:, sku: pick.(%w[milk milk eggs]), left: pick.(1..12), expiry: ship + pick.([-1, 0, 3, 4, 7, 7, 400]) }
      end
      orders = ("a".."k").to_a.shuffle(random:).take(pick.(3..11)).map do |name|
        { name:, sku: pick.(%w[milk milk eggs]), quantity: pick.(1..9), priority: pick.([2, 2, 7]),
          min_days: pick.([0, 4, 4]), mode: pick.(%w[partial partial whole]) }
      end
      queues = [lots.map { |lot| "LOT #{lot.values.join(" ")}\n" }, orders.map { |order| "ORDER #{order.values.join(" ")}\n" }]
      input = Array.new(lots.size + orders.size) { pick.(queues.reject(&:empty?)).shift }.join
      assert_plan input, plan(ship, lots, orders), ship: ship.iso8601
    end
  end

  private

  # Rules 3 and 4, by order name.
  def shares(group, stock)
    demand = group.sum { |order| order[:quantity] }
    exact = group.to_h { |order| [order[:name], order[:quantity] * [Rational(stock, demand), 1].min] }
    given = exact.transform_values(&:floor)
    ranked = group.sort_by { |order| [-(exact[order[:name]] % 1), -order[:quantity], group.index(order)] }
    ranked.take([stock, demand].min - given.values.sum).each { |order| given[order[:name]] += 1 }
    short = group.select { |order| order[:mode] == "whole" && given[order[:name]] < order[:quantity] }
    short.empty? ? given : shares(group - [short.last], stock)
  end

  def plan(ship, lots, orders)
    units = lots.sort_by { |lot| lot.values_at(:expiry, :name) }.flat_map { |lot| [lot] * lot[:left] }
    drawn = Hash.new { |hash, name| hash[name] = [] }
    orders.group_by { |order| [order[:priority], -order[:min_days], order[:sku]] }.sort_by(&:first).each do |_, group|
      usable = ->(lot) { lot[:sku] == group[0][:sku] && lot[:expiry] - ship >= group[0][:min_days] }
      shares(group, units.count(&usable)).each do |name, share|
        share.times { drawn[name] << units.delete_at(units.index(&usable))[:name] }
      end
    end
    lines = orders.flat_map do |order|
      name = order[:name]
      picks = drawn[name].tally.map { |lot, count| "PICK #{name} #{lot} #{count}\n" }
      [*picks, "DONE #{name} #{drawn[name].size} #{order[:quantity] - drawn[name].size}\n"]
    end
    (lines + (lots & units).map { |lot| "LEFT #{lot[:name]} #{units.count(lot)}\n" }).join
  end

  def engine(input, arguments)
    output, _errors, status = Open3.capture3(BINARY, *arguments, stdin_data: input)
    [output, status.exitstatus]
  end

  def assert_plan(input, expected, ship: SHIP)
    assert_equal [expected, 0], engine(input, [ship]), "ship date #{ship}, input:\n#{input}"
  end

  def assert_error(expected, input)
    assert_equal ["ERROR #{expected}\n", 1], engine(input, [SHIP]), "input:\n#{input}"
  end

  def assert_usable(usable, ship, expiry, min_days)
    assert_plan "LOT L1 milk 1 #{expiry}\nORDER a milk 1 1 #{min_days} partial\n",
                usable ? "PICK a L1 1\nDONE a 1 0\n" : "DONE a 0 1\nLEFT L1 1\n", ship:
  end

  def assert_days(days, ship, expiry)
    assert_usable true, ship, expiry, days
    assert_usable false, ship, expiry, days + 1
  end

  def partial(*quantities) = quantities.map { |quantity| "#{quantity} 1 0 partial" }

  # One fresh lot of `stock` units. Names fall while input positions rise, so sorting orders by name shows.
  def assert_allocated(shares, stock, orders)
    input = +"LOT L1 milk #{stock} 2035-01-01\n"
    expected = +""
    orders.zip(shares, %w[z y x]) do |terms, share, name|
      input << "ORDER #{name} milk #{terms}\n"
      expected << "PICK #{name} L1 #{share}\n" if share.positive?
      expected << "DONE #{name} #{share} #{terms.to_i - share}\n"
    end
    expected << "LEFT L1 #{stock - shares.sum}\n" if stock > shares.sum
    assert_plan input, expected
  end
end
