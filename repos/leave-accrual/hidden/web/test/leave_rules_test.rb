require_relative "test_helper"

class LeaveRulesTest < ApiTest
  def test_a_balance_is_five_amounts_in_days
    employee = hire(start_on: "2023-10-01", annual: 45)
    book(employee, "2024-03-28", "2024-04-02")
    assert_equal({ entitled: 22.5, carried: 5, taken: 4, expired: 3, remaining: 20.5 }, balance(employee, 2024))
  end

  def test_a_balance_follows_the_week_and_the_end_of_the_contract
    assert_equal 7.5, balance(hire(end_on: "2024-07-01", week: "1010100"), 2024)[:entitled]
  end

  def test_a_balance_before_the_contract_is_empty
    assert_equal [0] * 5, balance(hire, 2022).values
  end

  def test_a_booking_is_stored
    employee = hire
    id = book(employee, "2024-06-01", "2024-06-09")["id"]
    assert_equal [[id, "2024-06-01", "2024-06-09", 0]], rows(employee)
  end

  def test_days_follow_the_week_and_the_holidays
    holiday "2024-06-05"
    assert_equal 3, book(hire(week: "1010010"), "2024-06-03", "2024-06-10")["days"]
  end

  def test_a_holiday_of_the_year_before_can_free_a_day
    holiday "2022-12-31"
    employee = hire(start_on: "2023-01-01")
    assert_equal 4, book(employee, "2023-01-02", "2023-01-06")["days"]
    assert_equal 4, balance(employee, 2023)[:taken]
  end

  def test_a_holiday_added_later_gives_the_day_back
    employee = hire
    book(employee, "2024-06-03", "2024-06-07")
    assert_equal 5, balance(employee, 2024)[:taken]
    holiday "2024-06-04"
    assert_equal 4, balance(employee, 2024)[:taken]
  end

  def test_a_booking_over_new_year_is_split
    employee = hire
    assert_equal 5, book(employee, "2024-12-30", "2025-01-03")["days"]
    assert_equal [2, 3], [2024, 2025].map { |year| balance(employee, year)[:taken] }
  end

  def test_dates_must_be_present
    employee = hire
    assert_equal "invalid_dates", refusal(employee, nil, "2024-06-03")
    assert_equal "invalid_dates", refusal(employee, "2024-06-03", "")
    response = request("POST", "/employees/#{employee}/bookings", { first_day: "2024-06-03" })
    assert_equal "invalid_dates", json(422, response)["error"]
  end

  def test_dates_must_be_real
    employee = hire
    assert_equal "invalid_dates", refusal(employee, "2025-02-29", "2025-03-04")
    assert_equal "invalid_dates", refusal(employee, "2024-12-30", "2024-13-01")
    assert_equal 1, book(employee, "2024-02-29", "2024-02-29")["days"]
  end

  def test_dates_must_be_in_the_stated_form
    employee = hire
    ["03/06/2024", "20240603", "2024-6-3", "2024-06-03T09:00", "soon"].each do |text|
      assert_equal "invalid_dates", refusal(employee, text, "2024-06-04"), text
    end
  end

  def test_a_reversed_range_is_invalid_even_outside_the_contract
    assert_equal "invalid_dates", refusal(hire, "2023-06-05", "2023-06-04")
  end

  def test_a_booking_stays_within_the_contract
    employee = hire(start_on: "2024-03-04", end_on: "2024-08-30")
    assert_equal "outside_contract", refusal(employee, "2024-03-03", "2024-03-04")
    assert_equal "outside_contract", refusal(employee, "2024-08-30", "2024-08-31")
    book(employee, "2024-03-04", "2024-03-04")
    book(employee, "2024-08-30", "2024-08-30")
  end

  def test_bookings_may_touch_but_not_overlap
    employee = hire
    book(employee, "2024-06-04", "2024-06-06")
    [%w[03 04], %w[06 07], %w[05 05], %w[03 07]].each do |first, last|
      assert_equal "overlap", refusal(employee, "2024-06-#{first}", "2024-06-#{last}")
    end
    book(employee, "2024-06-03", "2024-06-03")
    book(employee, "2024-06-07", "2024-06-07")
  end

  def test_the_first_refusal_that_applies_is_given
    employee = hire(annual: 10)
    book(employee, "2024-01-01", "2024-01-07")
    assert_equal "outside_contract", refusal(employee, "2023-12-29", "2024-01-02")
    assert_equal "overlap", refusal(employee, "2024-01-06", "2024-01-07")
    assert_equal "overlap", refusal(employee, "2024-01-07", "2024-01-12")
  end

  def test_colleagues_do_not_affect_each_other
    one, other = hire, hire
    book(one, "2024-06-03", "2024-06-07")
    book(other, "2024-06-03", "2024-06-04")
    assert_equal [5, 2], [one, other].map { |employee| balance(employee, 2024)[:taken] }
  end

  def test_a_booking_needs_a_working_day
    holiday "2024-06-01"
    assert_equal "no_working_days", refusal(hire, "2024-06-01", "2024-06-03")
  end

  def test_the_balance_can_be_spent_to_zero
    employee = hire(annual: 10)
    book(employee, "2024-06-03", "2024-06-05")
    book(employee, "2024-07-01", "2024-07-02")
    assert_equal 0, balance(employee, 2024)[:remaining]
    assert_equal "insufficient_balance", refusal(employee, "2024-08-01", "2024-08-01")
  end

  def test_half_a_day_does_not_buy_a_whole_one
    assert_equal "insufficient_balance", refusal(hire(annual: 9), "2024-06-03", "2024-06-07")
  end

  def test_carried_leave_can_be_spent_only_until_march
    employee = hire(annual: 10)
    assert_equal "insufficient_balance", refusal(employee, "2025-06-02", "2025-06-13")
    assert_equal 10, book(employee, "2025-02-03", "2025-02-14")["days"]
  end

  def test_both_years_of_a_booking_must_afford_it
    employee = hire(annual: 10)
    assert_equal "insufficient_balance", refusal(employee, "2024-12-24", "2025-01-02")
    assert_equal "insufficient_balance", refusal(employee, "2024-12-31", "2025-01-14")
    assert_equal 10, book(employee, "2024-12-31", "2025-01-13")["days"]
  end

  def test_leave_already_spent_next_year_cannot_be_spent_this_year
    employee = hire(annual: 10)
    book(employee, "2025-02-03", "2025-02-14")
    assert_equal "insufficient_balance", refusal(employee, "2024-06-03", "2024-06-03")
  end

  def test_a_refused_booking_is_not_stored
    employee = hire(annual: 2)
    refusal(employee, "2024-06-03", "2024-06-07")
    refusal(employee, "2024-06-01", "2024-06-02")
    assert_empty rows(employee)
  end

  def test_cancelling_frees_the_dates_and_the_balance
    employee = hire(annual: 10)
    assert_equal 204, cancel(employee, book(employee, "2024-06-03", "2024-06-07")["id"])
    assert_equal 5, balance(employee, 2024)[:remaining]
    book(employee, "2024-06-03", "2024-06-07")
  end

  def test_cancelling_keeps_the_row_and_can_be_repeated
    employee = hire
    id = book(employee, "2024-06-03", "2024-06-07")["id"]
    assert_equal [204, 204], [cancel(employee, id), cancel(employee, id)]
    assert_equal [[id, "2024-06-03", "2024-06-07", 1]], rows(employee)
  end

  def test_a_booking_left_without_working_days_can_be_cancelled
    employee = hire
    id = book(employee, "2024-06-03", "2024-06-03")["id"]
    holiday "2024-06-03"
    assert_equal 204, cancel(employee, id)
    assert_equal [[id, "2024-06-03", "2024-06-03", 1]], rows(employee)
  end

  def test_only_the_owners_booking_can_be_cancelled
    employee = hire
    id = book(employee, "2024-06-03", "2024-06-07")["id"]
    assert_equal [404, 404], [cancel(hire, id), cancel(employee, id + 1000)]
    assert_equal 5, balance(employee, 2024)[:taken]
  end

  def test_an_unknown_employee_is_not_found
    assert_equal 404, request("GET", "/employees/999999/balances/2024").status
    assert_equal 404, try_booking(999_999, "2024-06-03", "2024-06-07").status
    assert_equal 404, cancel(999_999, 1)
  end

  def test_either_date_must_be_exactly_a_date
    employee = hire
    [20_240_604, true, ["2024-06-04"], "2024-06-04\n", " 2024-06-04", "2024-06-00", "2024-00-04"].each do |value|
      assert_equal "invalid_dates", refusal(employee, "2024-01-02", value), value.inspect
      assert_equal "invalid_dates", refusal(employee, value, "2024-06-05"), value.inspect
    end
  end

  def test_leave_already_spent_two_years_on_cannot_be_spent_this_year
    employee = hire(annual: 10)
    book(employee, "2025-02-03", "2025-02-07")
    book(employee, "2026-02-02", "2026-02-13")
    assert_equal "insufficient_balance", refusal(employee, "2024-06-03", "2024-06-03")
  end

  def test_the_days_between_two_bookings_are_not_leave
    employee = hire
    book(employee, "2024-06-10", "2024-06-11")
    id = book(employee, "2024-06-05", "2024-06-06")["id"]
    book(employee, "2024-06-03", "2024-06-03")
    cancel(employee, id)
    assert_equal 3, balance(employee, 2024)[:taken]
  end

  def test_a_holiday_stored_twice_earns_one_substitute
    2.times { holiday "2024-06-01" }
    assert_equal 4, book(hire, "2024-06-03", "2024-06-07")["days"]
  end

  def test_a_holiday_added_later_pays_for_another_day
    employee = hire(annual: 10)
    book(employee, "2024-06-03", "2024-06-07")
    holiday "2024-06-02"
    assert_equal 1, book(employee, "2024-07-01", "2024-07-01")["days"]
  end

  def test_a_booking_left_without_working_days_still_holds_its_dates
    employee = hire
    book(employee, "2024-06-03", "2024-06-03")
    holiday "2024-06-03"
    assert_equal "overlap", refusal(employee, "2024-06-03", "2024-06-04")
  end

  def test_an_unknown_employee_is_not_found_whatever_the_dates
    assert_equal 404, try_booking(999_999, "soon", nil).status
  end

  private

  def rows(employee)
    ActiveRecord::Base.with_connection do |connection|
      connection.select_rows("SELECT id, first_day, last_day, cancelled FROM bookings WHERE employee_id = #{employee}")
    end
  end
end
