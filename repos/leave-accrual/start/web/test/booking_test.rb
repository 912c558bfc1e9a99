require_relative "test_helper"

class BookingTest < ApiTest
  def test_a_week_off_comes_out_of_the_balance
    employee = hire(start_on: "2024-01-01", annual: 45)
    assert_equal 5, book(employee, "2024-06-03", "2024-06-09")["days"]
    assert_equal 17.5, balance(employee, 2024)[:remaining]
  end
end
