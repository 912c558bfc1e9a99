require "json"
require "tmpdir"

ENV["RAILS_ENV"] = "test"
ENV["LEAVE_DATABASE"] = File.join(Dir.mktmpdir("leave"), "test.sqlite3")

require_relative "../config/environment"
require "minitest/autorun"
require "rack/mock"

class ApiTest < Minitest::Test
  def setup
    Holiday.destroy_all
  end

  private

  def request(verb, path, body = nil)
    options = body ? { input: JSON.generate(body), "CONTENT_TYPE" => "application/json" } : {}
    Rack::MockRequest.new(Rails.application).request(verb, path, options)
  end

  def json(status, response)
    assert_equal status, response.status, response.body[0, 500]
    JSON.parse(response.body)
  end

  def hire(start_on: "2024-01-01", end_on: nil, annual: 50, week: "1111100")
    json(201, request("POST", "/employees", { start_on:, end_on:, annual:, week: })).fetch("id")
  end

  def holiday(day)
    json(201, request("POST", "/holidays", { day: }))
  end

  def try_booking(employee, first_day, last_day)
    request("POST", "/employees/#{employee}/bookings", { first_day:, last_day: })
  end

  def book(...) = json(201, try_booking(...))

  def refusal(...) = json(422, try_booking(...)).fetch("error")

  def cancel(employee, id) = request("DELETE", "/employees/#{employee}/bookings/#{id}").status

  def balance(employee, year)
    json(200, request("GET", "/employees/#{employee}/balances/#{year}")).transform_keys(&:to_sym)
  end
end
