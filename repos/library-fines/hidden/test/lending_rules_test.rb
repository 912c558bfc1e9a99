require "minitest/autorun"
require "lending"

class LendingRulesTest < Minitest::Test
  # 3 March 2025 is a Monday.
  def march(day) = Date.new(2025, 3, day)
  def book(price = 2000) = Lending::Item.new(:book, price)
  def film(price = 1800) = Lending::Item.new(:film, price)

  def desk(closed: [0], holidays: [])
    Lending::Desk.new(Lending::Calendar.new(closed_weekdays: closed, holidays: holidays.map { |day| march(day) }))
  end

  def fine(item, lent, returned, concession: false, at: desk)
    at.take_back([at.lend(item, on: lent)], on: returned, concession: concession)
  end

  def test_due_date_on_an_open_day_stays
    assert_equal march(24), desk.lend(book, on: march(3)).due_on
    assert_equal march(10), desk(holidays: [5, 11]).lend(film, on: march(3)).due_on
  end

  def test_due_date_moves_past_a_holiday_and_then_a_weekend
    assert_equal march(17), desk(closed: [6, 0], holidays: [14]).lend(film, on: march(7)).due_on
  end

  def test_due_date_moves_past_alternating_closures
    assert_equal march(21), desk(closed: [0, 3], holidays: [15, 17, 18, 20]).lend(film, on: march(8)).due_on
  end

  def test_early_and_punctual_returns_are_free
    [3, 5, 10].each { |day| assert_equal 0, fine(film, march(3), march(day)) }
  end

  def test_two_days_are_free_and_the_third_charges_all
    assert_equal [0, 0, 300, 400], (11..14).map { |day| fine(film, march(3), march(day)) }
  end

  def test_return_on_a_closed_day_stays_within_grace
    assert_equal 0, fine(film, march(6), march(16))
    assert_equal 300, fine(film, march(6), march(17))
  end

  def test_return_on_a_closed_day_costs_the_same_as_the_day_before
    assert_equal 500, fine(film, march(3), march(15))
    assert_equal 500, fine(film, march(3), march(16))
    assert_equal 500, fine(film, march(3), march(17), at: desk(holidays: [17]))
  end

  def test_holiday_on_a_closed_weekday_is_left_out_once
    assert_equal 600, fine(film, march(3), march(18), at: desk(holidays: [12, 16]))
  end

  def test_days_late_start_after_the_moved_due_date
    assert_equal 300, fine(film, march(9), march(21), at: desk(holidays: [17]))
  end

  def test_fine_stops_at_the_cap_or_the_price
    assert_equal [800, 1500, 499], [book, film, book(499)].map { |item| fine(item, march(3), march(3) + 200) }
  end

  def test_concession_is_half_of_the_capped_fine
    assert_equal 750, fine(film, march(3), march(31), concession: true)
  end

  def test_concession_is_half_of_the_price_rounded_down
    assert_equal 249, fine(book(499), march(3), march(3) + 200, concession: true)
  end

  def test_concession_rounds_the_fine_and_not_the_daily_rate
    assert_equal 62, fine(book, march(3), march(29), concession: true)
  end

  def test_each_loan_is_capped_on_its_own
    branch = desk
    loans = [book, book, film(601)].map { |item| branch.lend(item, on: march(3)) }
    assert_equal 2201, branch.take_back(loans, on: march(3) + 200)
    assert_equal 1100, branch.take_back(loans, on: march(3) + 200, concession: true)
  end

  def test_branch_that_never_opens_is_refused
    assert_raises(ArgumentError) { desk(closed: (0..6).to_a) }
  end
end
