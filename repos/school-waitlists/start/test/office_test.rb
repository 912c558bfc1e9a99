require "minitest/autorun"
require "admissions"

class OfficeTest < Minitest::Test
  MONDAY = Date.new(2025, 10, 6)

  def setup
    @office = Admissions::Office.new(MONDAY)
    @office.add_school("ASH", name: "Ash Grove", site: [0, 0], places: { 1 => 0 })
    @office.add_school("BIRCH", name: "Birch Lane", site: [2000, 0], places: { 1 => 1 })
    { "c1" => 300, "c2" => 200 }.each do |id, east|
      @office.add_family("f-#{id}", home: [east, 0])
      @office.add_child(id, family: "f-#{id}", born_on: Date.new(2020, 3, 1))
    end
  end

  def test_the_nearer_child_is_offered_a_new_place
    @office.import("Child: c1\nChoices: ash\n\nChild: c2\nChoices: ash\n")
    assert_equal %w[c2 c1], @office.waiting_list("ASH", 1)
    @office.set_places("ASH", 1, 1)
    assert_equal ["We can offer c2 a place in Year 1 at Ash Grove. Please reply by Monday 13 October."],
                 @office.collect_letters.map(&:text)
  end

  def test_a_lapsed_offer_goes_to_the_next_child
    %w[c1 c2].each { |id| @office.apply(id, %w[BIRCH]) }
    @office.advance_to(MONDAY + 8)
    assert_equal [nil, "BIRCH"], %w[c1 c2].map { |id| @office.status(id).offer }
  end

  def test_a_pupil_goes_on_waiting_for_a_better_school
    @office.apply("c1", %w[ASH BIRCH])
    status = @office.accept("c1")
    assert_equal ["BIRCH", { "ASH" => 1 }], [status.school, status.waiting]
  end

  def test_declining_the_first_choice_brings_back_the_second
    @office.apply("c1", %w[ASH BIRCH])
    @office.set_places("ASH", 1, 1)
    assert_equal "BIRCH", @office.decline("c1").offer
  end
end
