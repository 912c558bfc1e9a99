require "minitest/autorun"
require_relative "server"

class QuotingTest < Minitest::Test
  BOX = { length_cm: 40, width_cm: 30, height_cm: 20, grams: 2500 }.freeze
  CRATE = { length_cm: 80, width_cm: 60, height_cm: 50, grams: 88_200 }.freeze
  POLE = { length_cm: 10, width_cm: 10, height_cm: 200, grams: 3000 }.freeze

  def setup
    @server = Server.new
    @server.create_database
    @server.start
  end

  def teardown
    @server.stop
    warn "puma's log for #{name}:\n#{@server.log}" unless passed?
    @server.remove
  end

  def test_shipments_are_priced_by_the_engine
    assert_equal [["Road Direct", 3, 91_000, 13_020], ["Air Express", 1, 91_000, 62_952]], offers("DE", CRATE, BOX)
    assert_equal [["Road Saver", 7, 5000, 2251]], offers("NO", POLE)
    assert_equal [], offers("ZZ", BOX)
    assert_equal [422, { "invalid" => ["parcels"] }], @server.post("/quotes", zone: "DE", parcels: [])
  end

  def test_a_quote_and_its_booking_survive_a_restart
    quote = issue("DE", BOX)
    path = "/quotes/#{quote["id"]}"
    status, booked = @server.post("#{path}/book", service: "Road Direct")
    assert_equal 200, status
    assert_equal ["Road Direct", quote["offers"]], booked.values_at("booked_service", "offers")

    @server.stop
    @server.start

    assert_equal [200, booked], @server.get(path)
    assert_equal [200, booked], @server.post("#{path}/book", service: "Road Direct")
    assert_equal [409, { "error" => "already_booked" }], @server.post("#{path}/book", service: "Road Saver")
  end

  private

  def issue(zone, *parcels)
    status, quote = @server.post("/quotes", zone: zone, parcels: parcels)
    assert_equal 201, status, quote.inspect
    quote
  end

  def offers(zone, *parcels)
    issue(zone, *parcels)["offers"].map { |offer| offer.values_at("service", "days", "chargeable_grams", "total_cents") }
  end
end
