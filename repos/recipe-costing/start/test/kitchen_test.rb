require "minitest/autorun"
require "galley"

class KitchenTest < Minitest::Test
  MONDAY = Date.new(2025, 11, 3)
  WEEK = MONDAY..MONDAY + 6

  def setup
    @kitchen = Galley::Kitchen.new
    @kitchen.add_ingredient("leeks", measured_by: :mass, usable: 80, shelf_days: 10)
    @kitchen.add_ingredient("milk", measured_by: :volume, shelf_days: 4, allergens: [:milk])
    @kitchen.read_price_sheet("leeks; 1 kg; 2.40\nmilk; 2 l; 1.80\n", supplier: "Market", from: MONDAY)
    @kitchen.read_card("leek-soup: makes 10 portions, 30 minutes\n- 1.8 kg leeks\n- 1 1/2 l milk\nSweat, simmer and blend.\n")
    @kitchen.book("lunch", on: MONDAY + 1, portions: { "leek-soup" => 10 })
  end

  def bought = @kitchen.plan(WEEK).days.flat_map(&:purchases).to_h { |purchase| [purchase.code, purchase.packs] }

  def test_a_plate_cost_allows_for_trimming
    assert_equal 68, @kitchen.cost("leek-soup", on: MONDAY)
    assert_equal 295, @kitchen.suggested_price("leek-soup", on: MONDAY)
    assert_equal "Contains: leeks, MILK.", @kitchen.declaration("leek-soup")
  end

  def test_an_empty_store_means_buying_everything
    assert_equal({ "leeks" => 3, "milk" => 1 }, bought)
    assert_includes @kitchen.sheets.orders(@kitchen.plan(WEEK).on(MONDAY + 1)), "Total 9.00"
  end

  def test_milk_in_the_store_is_used
    @kitchen.count_stock("milk", "1.5 l", use_by: MONDAY + 1)
    assert_equal({ "leeks" => 3 }, bought)
  end

  def test_two_kilos_of_leeks_are_not_enough
    @kitchen.count_stock("leeks", "2 kg", use_by: MONDAY + 9)
    assert_equal({ "leeks" => 1, "milk" => 1 }, bought)
  end
end
