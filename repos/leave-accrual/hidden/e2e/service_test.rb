require "minitest/autorun"
require_relative "puma_server"

# Two pumas on one database, as in production. Holidays are shared, so each test keeps to years of its own.
class ServiceTest < Minitest::Test
  SERVERS = []
  DATABASE = File.join(Dir.mktmpdir("leave"), "leave.sqlite3")
  Minitest.after_run { SERVERS.each(&:stop) }

  def setup
    SERVERS << PumaServer.new(DATABASE) while SERVERS.size < 2
    @one, @other = SERVERS
  end

  def teardown
    warn SERVERS.map(&:log) unless passed?
  end

  def test_a_part_timers_first_two_years
    %w[2021-12-25 2021-12-26 2022-01-01].each { |day| json(201, @one.request("POST", "/holidays", { day: })) }
    employee = hire("2021-07-01", annual: 56, week: "1111000")

    assert_equal 4, json(201, book(@one, employee, "2021-12-23", "2022-01-04"))["days"]
    assert_equal 8, json(201, book(@one, employee, "2022-08-01", "2022-08-14"))["days"]
    assert_equal "insufficient_balance", json(422, book(@one, employee, "2021-09-06", "2021-09-20"))["error"]

    assert_equal({ entitled: 11.5, carried: 0, taken: 3, expired: 0, remaining: 8.5 }, balance(@one, employee, 2021))
    assert_equal({ entitled: 22.5, carried: 5, taken: 9, expired: 4, remaining: 14.5 }, balance(@one, employee, 2022))
  end

  def test_a_booking_counts_on_every_server
    employee = hire("2024-01-01", annual: 10)
    assert_equal [0, 0], taken(employee, 2024)

    json(201, book(@one, employee, "2024-06-03", "2024-06-06"))
    assert_equal [4, 4], taken(employee, 2024)
    assert_equal "overlap", json(422, book(@other, employee, "2024-06-06", "2024-06-07"))["error"]
    assert_equal "insufficient_balance", json(422, book(@other, employee, "2024-07-01", "2024-07-02"))["error"]
  end

  def test_a_cancellation_counts_on_every_server
    employee = hire("2025-01-01", annual: 10)
    id = json(201, book(@one, employee, "2025-06-02", "2025-06-06"))["id"]
    assert_equal [5, 5], taken(employee, 2025)

    assert_equal "204", @other.request("DELETE", "/employees/#{employee}/bookings/#{id}").code
    assert_equal [0, 0], taken(employee, 2025)
    json(201, book(@one, employee, "2025-06-02", "2025-06-06"))
  end

  def test_a_new_holiday_counts_on_every_server
    employee = hire("2028-01-01")
    json(201, book(@one, employee, "2028-02-28", "2028-03-03"))
    assert_equal [5, 5], taken(employee, 2028)

    json(201, @other.request("POST", "/holidays", { day: "2028-02-29" }))
    assert_equal [4, 4], taken(employee, 2028)
  end

  def test_bad_requests_are_refused
    assert_equal "invalid_dates", json(422, book(@one, hire("2030-01-01"), "2030-02-29", "2030-03-01"))["error"]
    assert_equal "404", @one.request("GET", "/employees/999999/balances/2030").code
  end

  private

  def json(status, response)
    assert_equal status, response.code.to_i, response.body.to_s[0, 500]
    JSON.parse(response.body)
  end

  def hire(start_on, annual: 50, week: "1111100")
    json(201, @one.request("POST", "/employees", { start_on:, annual:, week: })).fetch("id")
  end

  def book(server, employee, first_day, last_day)
    server.request("POST", "/employees/#{employee}/bookings", { first_day:, last_day: })
  end

  def balance(server, employee, year)
    json(200, server.request("GET", "/employees/#{employee}/balances/#{year}")).transform_keys(&:to_sym)
  end

  def taken(employee, year) = SERVERS.map { |server| balance(server, employee, year)[:taken] }
end
