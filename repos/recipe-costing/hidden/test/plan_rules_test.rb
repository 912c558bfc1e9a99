require "minitest/autorun"
require "galley"

class PlanRulesTest < Minitest::Test
  MONDAY = Date.new(2025, 11, 3)
  WEEK = MONDAY..MONDAY + 6

  def setup
    @kitchen = Galley::Kitchen.new
    @kitchen.add_ingredient("leeks", measured_by: :mass, usable: 80, shelf_days: 3, piece: "200 g")
    @kitchen.add_ingredient("bones", measured_by: :mass, shelf_days: 0)
    @kitchen.add_ingredient("cream", measured_by: :volume, shelf_days: 2)
    @kitchen.read_price_sheet("leeks; 1 kg; 2.00\nbones; 1 kg; 3.00\ncream; 1 l; 4.00\n", supplier: "Market", from: MONDAY)
    dish("soup", "leeks" => "100 g")
    dish("posset", "cream" => "100 ml")
  end

  def dish(code, lines) = @kitchen.write_recipe(code, makes: "1 portion", lines: lines)
  def batch(code, lines) = @kitchen.write_recipe(code, makes: "1 l", keeps: 2, lines: lines)
  def serve(day, portions) = @kitchen.book("#{day} #{portions}", on: MONDAY + day, portions: portions)
  def plan = @kitchen.plan(WEEK)
  def bought = plan.days.flat_map { |day| day.purchases.map { [(day.date - MONDAY).to_i, _1.code, _1.packs] } }
  def waste = plan.waste.map { [(_1.date - MONDAY).to_i, _1.code, _1.amount] }
  def prep(day = 0) = plan.on(MONDAY + day).prep.map { [_1.code, _1.batches] }

  def test_trimming_is_allowed_for_once
    serve(0, "soup" => 8)
    assert_equal [[[0, "leeks", 1]], []], [bought, waste]
    assert_equal 25, @kitchen.cost("soup", on: MONDAY)
  end

  def test_the_store_and_deliveries_are_as_bought
    @kitchen.count_stock("leeks", "3 each", use_by: MONDAY + 1)
    @kitchen.expect_delivery("leeks", "400 g", on: MONDAY)
    serve(0, "soup" => 8)
    assert_equal [[], []], [bought, waste]
    assert_equal 200, @kitchen.event_price({ "soup" => 1 }, on: MONDAY, within: WEEK)
    assert_equal 1000, @kitchen.on_hand("leeks", on: MONDAY)
  end

  def test_what_is_spare_is_kept_and_wasted_as_bought
    serve(0, "soup" => 2)
    serve(3, "soup" => 2)
    assert_equal [[[0, "leeks", 1]], [[3, "leeks", 500]]], [bought, waste]
    assert_equal [0, 200], [4, 5].map { @kitchen.event_price({ "soup" => _1 }, on: MONDAY + 3, within: WEEK) }
  end

  def test_suppliers_are_compared_on_money_then_spare_then_name
    serve(0, "soup" => 4)
    supplier = -> { plan.on(MONDAY).purchases.map { [_1.supplier, _1.packs, _1.amount, _1.cents] } }
    @kitchen.set_price("leeks", supplier: "Stall", pack: "250 g", cents: 100, from: MONDAY)
    assert_equal [["Stall", 2, 500, 200]], supplier.call
    @kitchen.set_price("leeks", supplier: "Barrow", pack: "500 g", cents: 200, from: MONDAY)
    assert_equal [["Barrow", 1, 500, 200]], supplier.call
    @kitchen.set_price("leeks", supplier: "Wholesale", pack: "5 kg", cents: 199, from: MONDAY)
    assert_equal [["Wholesale", 1, 5000, 199]], supplier.call
    @kitchen.read_price_sheet("leeks; 5 kg; -", supplier: "Wholesale", from: MONDAY)
    assert_equal [["Barrow", 1, 500, 200]], supplier.call
  end

  def test_a_recipe_that_is_reached_by_a_short_and_a_long_route
    %w[a-stock z-stock].product([1, -1]).each do |stock, direction|
      setup
      batch(stock, "bones" => "1 kg")
      batch("gravy", stock => "1 l")
      batch("filling", "gravy" => "500 ml")
      lines = [["gravy", "60 ml"], ["filling", "100 ml"]]
      dish("pie", direction == 1 ? lines : lines.reverse)
      serve(0, "pie" => 10)
      assert_equal [[stock, 2], ["gravy", 2], ["filling", 1], ["pie", 10]], prep
      assert_equal [[[0, "bones", 2]], [[2, "gravy", 900]]], [bought, waste]
    end
  end

  def test_a_deep_chain_that_is_also_used_from_the_top
    chain = %w[a b c d e]
    ["bones", *chain].each_cons(2) { |part, code| batch(code, part => part == "bones" ? "1 kg" : "1 l") }
    dish("tasting", chain.to_h { [_1, "1 l"] })
    serve(0, "tasting" => 1)
    assert_equal [*chain.zip([5, 4, 3, 2, 1]), ["tasting", 1]], prep
  end

  def test_a_dish_that_is_also_part_of_another
    batch("a-stock", "bones" => "1 kg")
    dish("broth", "a-stock" => "250 ml")
    dish("set-menu", "broth" => "1 portion")
    serve(0, "broth" => 1)
    serve(0, "set-menu" => 3)
    assert_equal [["a-stock", 1], ["broth", 4], ["set-menu", 3]], prep
  end

  def test_a_batch_in_the_store_needs_no_parts
    batch("stock", "bones" => "1 kg")
    batch("gravy", "stock" => "1 l")
    dish("mash", "gravy" => "100 ml")
    @kitchen.count_stock("gravy", "1 l", use_by: MONDAY)
    serve(0, "mash" => 10)
    serve(1, "mash" => 1)
    assert_equal [[["mash", 10]], [["stock", 1], ["gravy", 1], ["mash", 1]]], [prep(0), prep(1)]
  end

  def test_an_open_pack_goes_before_a_delivery_that_lasts_longer
    @kitchen.expect_delivery("cream", "1 l", on: MONDAY + 1, use_by: MONDAY + 5)
    { 0 => 4, 2 => 6, 5 => 10 }.each { |day, number| serve(day, "posset" => number) }
    assert_equal [[[0, "cream", 1]], []], [bought, waste]
  end

  def test_a_short_dated_delivery_goes_before_an_open_pack
    @kitchen.expect_delivery("cream", "500 ml", on: MONDAY + 1, use_by: MONDAY + 1)
    { 0 => 4, 1 => 5, 2 => 6 }.each { |day, number| serve(day, "posset" => number) }
    assert_equal [[[0, "cream", 1]], []], [bought, waste]
  end

  def test_planning_changes_nothing
    @kitchen.count_stock("leeks", "700 g", use_by: MONDAY + 6)
    serve(1, "soup" => 4)
    assert_equal [[[6, "leeks", 200]]] * 2, [waste, waste]
    assert_equal 700, @kitchen.on_hand("leeks", on: MONDAY + 2)
    assert_raises(Galley::Invalid) { @kitchen.plan(MONDAY...MONDAY) }
  end
end
