require "minitest/autorun"
require "lending"

class DeskTest < Minitest::Test
  BOOK = Lending::Item.new(:book, 2000)
  FILM = Lending::Item.new(:film, 1800)

  def setup
    @desk = Lending::Desk.new(Lending::Calendar.new(closed_weekdays: [0], holidays: [Date.new(2025, 5, 5)]))
  end

  def test_due_date_after_the_holiday_weekend
    assert_equal Date.new(2025, 5, 6), @desk.lend(BOOK, on: Date.new(2025, 4, 13)).due_on
  end

  def test_film_three_days_late
    loan = @desk.lend(FILM, on: Date.new(2025, 3, 3))
    assert_equal 300, @desk.take_back([loan], on: Date.new(2025, 3, 13))
  end

  def test_concession_member_months_late
    loan = @desk.lend(BOOK, on: Date.new(2025, 1, 6))
    assert_equal 400, @desk.take_back([loan], on: Date.new(2025, 6, 2), concession: true)
  end
end
