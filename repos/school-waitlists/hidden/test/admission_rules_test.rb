require "minitest/autorun"
require "admissions"

class AdmissionRulesTest < Minitest::Test
  MONDAY = Date.new(2025, 10, 6)
  SITES = { "ASH" => [0, 0], "BIRCH" => [1000, 0], "CEDAR" => [0, 1000] }.freeze

  def setup
    @office = Admissions::Office.new(MONDAY, holidays: [Date.new(2025, 10, 27)..Date.new(2025, 10, 31)])
    SITES.each { |code, site| @office.add_school(code, site: site, places: { 1 => 0, 4 => 0 }) }
  end

  def child(id, home, *choices)
    @office.add_family(id, home: home)
    @office.add_child(id, family: id, born_on: Date.new(2020, 3, 1))
    @office.apply(id, choices) if choices.any?
  end

  def elder(id, family, school)
    @office.add_child(id, family: family, born_on: Date.new(2017, 3, 1))
    @office.admit(id, school)
  end

  def places(code, number, year = 1) = @office.set_places(code, year, number)
  def offers(*ids) = ids.map { |id| @office.status(id).offer }
  def letters = @office.collect_letters.map { |letter| [letter.child, letter.kind, letter.school] }.sort

  def test_a_replaced_offer_is_not_turned_down
    places("BIRCH", 1)
    child("a", [900, 0], "ASH", "BIRCH")
    child("b", [500, 0], "BIRCH")
    child("c", [400, 0], "BIRCH")
    places("ASH", 1)
    assert_equal({ "BIRCH" => 1 }, @office.decline("a").waiting)
    assert_equal [["BIRCH", :replaced], ["ASH", :declined]], @office.offers("a")
    assert_equal [nil, "BIRCH", nil], offers("a", "b", "c")
    assert_equal [2, 0, 1], @office.reports.take_up("BIRCH").to_h.values
  end

  def test_a_school_that_was_turned_down_stays_so_until_a_new_application
    SITES.each_key { |code| places(code, 1) }
    child("a", [0, 0], "ASH", "BIRCH", "CEDAR")
    @office.decline("a")
    @office.advance_to(MONDAY + 8)
    assert_equal ["CEDAR", {}], @office.status("a").to_h.values_at(:offer, :waiting)
    @office.withdraw("a")
    @office.apply("a", %w[BIRCH ASH])
    assert_equal ["BIRCH"], offers("a")
  end

  def test_a_pick_that_is_given_up_in_the_round_is_filled_and_never_offered
    [%w[ASH BIRCH], %w[BIRCH ASH]].each do |better, lesser|
      setup
      places("ASH", 1)
      child("a", [500, 0])
      @office.admit("a", "ASH")
      places("BIRCH", 1)
      @office.apply("a", %w[BIRCH ASH])
      child("b", [500, 10], better, lesser)
      child("c", [500, 20], lesser)
      letters
      @office.leave("a")
      assert_equal [["b", :offer, better], ["c", :offer, lesser]], letters
    end
  end

  def test_a_long_chain_of_moves_fills_every_place
    places("BIRCH", 1)
    places("CEDAR", 1)
    child("a", [0, 10], "ASH", "BIRCH")
    child("b", [0, 20], "ASH", "CEDAR")
    child("c", [0, 900], "CEDAR", "BIRCH")
    child("d", [-900, 900], "BIRCH")
    letters
    places("ASH", 2)
    assert_equal %w[ASH ASH CEDAR BIRCH], offers("a", "b", "c", "d")
    assert_equal [["a", :offer, "ASH"], ["a", :replaced, "BIRCH"], ["b", :offer, "ASH"], ["b", :replaced, "CEDAR"],
                  ["c", :offer, "CEDAR"], ["d", :offer, "BIRCH"]], letters
  end

  def test_offers_that_lapse_together_are_all_turned_down
    places("ASH", 1)
    places("BIRCH", 1)
    child("a", [0, 0], "ASH")
    child("b", [900, 0], "ASH", "BIRCH")
    letters
    @office.advance_to(MONDAY + 8)
    assert_equal [["a", :lapsed, "ASH"], ["b", :lapsed, "BIRCH"], ["b", :offer, "ASH"]], letters
    assert_equal [nil, {}], @office.decline("b").to_h.values_at(:offer, :waiting)
  end

  def test_offers_that_lapse_together_have_one_round
    [%w[ASH BIRCH], %w[BIRCH ASH]].each do |choices|
      setup
      %w[ASH BIRCH].each { |code| places(code, 1) }
      child("a", [0, 0], "ASH")
      child("b", [0, 0], "BIRCH")
      child("c", [0, 0], *choices)
      letters
      @office.advance_to(MONDAY + 8)
      assert_equal [["a", :lapsed, "ASH"], ["b", :lapsed, "BIRCH"], ["c", :offer, choices.first]], letters
    end
  end

  def test_a_child_who_returns_to_a_list_that_morning_is_not_passed_over
    places("ASH", 1)
    places("BIRCH", 1)
    child("a", [500, 0], "BIRCH")
    child("b", [900, 0], "ASH", "BIRCH")
    child("c", [100, 0], "BIRCH")
    @office.advance_to(MONDAY + 8)
    assert_equal [nil, "BIRCH", nil], offers("a", "b", "c")
  end

  def test_each_day_of_a_long_absence_has_its_own_round
    places("ASH", 1)
    %w[a b c d].each_with_index { |id, index| child(id, [index, 0], "ASH") }
    @office.advance_to(Date.new(2025, 11, 4))
    assert_equal %w[10-06 10-14 10-22], @office.collect_letters.select { _1.kind == :offer }.map { _1.date.strftime("%m-%d") }
    assert_equal [Date.new(2025, 11, 5), ["c"]], [@office.status("c").reply_by, @office.to_chase]
    assert_raises(Admissions::Refused) { @office.advance_to(MONDAY) }
  end

  def test_priority_follows_a_sibling_who_accepts_another_school
    child("a", [500, 0], "ASH")
    child("b", [100, 0], "ASH")
    elder("sister", "a", "ASH")
    @office.apply("sister", %w[BIRCH])
    places("BIRCH", 1, 4)
    assert_equal %w[a b], @office.waiting_list("ASH", 1)
    @office.accept("sister")
    places("ASH", 1)
    assert_equal [nil, "ASH"], offers("a", "b")
  end

  def test_priority_follows_a_sibling_who_is_admitted_elsewhere_or_leaves
    child("a", [500, 900], "ASH", "BIRCH")
    child("b", [500, 0], "ASH", "BIRCH")
    elder("sister", "a", "ASH")
    assert_equal({ "ASH" => 1, "BIRCH" => 2 }, @office.status("a").waiting)
    @office.admit("sister", "BIRCH")
    assert_equal({ "ASH" => 2, "BIRCH" => 1 }, @office.status("a").waiting)
    @office.leave("sister")
    assert_equal({ "ASH" => 2, "BIRCH" => 2 }, @office.status("a").waiting)
  end

  def test_the_place_that_a_twin_leaves_goes_by_the_new_order
    places("ASH", 1)
    child("a", [500, 0])
    @office.add_child("twin", family: "a", born_on: Date.new(2020, 3, 1))
    @office.admit("twin", "ASH")
    @office.apply("a", %w[ASH])
    child("b", [100, 0], "ASH")
    @office.apply("twin", %w[BIRCH ASH])
    places("BIRCH", 1)
    @office.accept("twin")
    assert_equal [nil, "ASH"], offers("a", "b")
  end

  def test_a_class_over_its_number_offers_nothing
    places("ASH", 2)
    %w[a b c].each { |id| child(id, [0, 0], "ASH") }
    places("ASH", 1)
    @office.decline("a")
    assert_equal [nil, "ASH", nil], offers("a", "b", "c")
    @office.withdraw("b")
    assert_equal ["ASH"], offers("c")
  end
end
