require "test_helper"
require "fileutils"
require "tmpdir"

class QuoteRulesTest < ApiTest
  BOX = { "length_cm" => 40, "width_cm" => 30, "height_cm" => 20, "grams" => 2500 }.freeze
  NOON = Time.utc(2024, 3, 4, 12)

  setup do
    travel_to NOON
    # Beside the tests, because /tmp may be mounted noexec.
    @folder = Dir.mktmpdir("engine", __dir__)
  end

  teardown do
    ENV.delete("FREIGHT_ENGINE")
    FileUtils.remove_entry(@folder)
  end

  test "a quote holds the offers of the real engine" do
    quote = issue
    assert_response 201
    assert_equal ["DE", [BOX], nil, nil], quote.values_at("zone", "parcels", "booked_service", "booked_at")
    assert_equal [offer("Road Saver", 5, 6000, 1465), offer("Road Direct", 3, 6000, 2018),
                  offer("Air Express", 1, 4000, 4198)], quote["offers"]
  end

  test "a quote without offers is stored" do
    quote = issue(zone: "ZZ")
    assert_response 201
    assert_equal [], fetch(quote)["offers"]
  end

  test "the limits themselves are valid" do
    issue(parcels: [BOX.transform_values { 1 }])
    assert_response 201
    issue(parcels: [BOX.transform_values { 300 }.merge("grams" => 1_000_000)] * 20)
    assert_response 201
  end

  test "bad zones are invalid" do
    [nil, "", "D", "de", "DEU", "D1", " DE", "DE\n", "x\nDE", "ÅL", 12, ["DE"]].each do |zone|
      assert_invalid %w[zone], zone: zone
    end
  end

  test "parcels must be a list of one to twenty objects" do
    [nil, [], [BOX] * 21, BOX, "box", 3, [BOX, "box"], [7], [[40, 30, 20, 2500]], [{}]].each do |parcels|
      assert_invalid %w[parcels], parcels: parcels
    end
  end

  test "every measure must be an integer in range" do
    BOX.each_key do |key|
      assert_invalid %w[parcels], parcels: [BOX.except(key)]
      [0, -1, key == "grams" ? 1_000_001 : 301, "5", 5.0, 2.5, nil, true, [5]].each do |value|
        assert_invalid %w[parcels], parcels: [BOX, BOX.merge(key => value)]
      end
    end
  end

  test "both fields are reported together" do
    assert_invalid %w[parcels zone], zone: "de", parcels: []
  end

  test "invalid input never reaches the engine" do
    fake_engine "echo ran > '#{@folder}/ran'"
    assert_invalid %w[zone], zone: "de"
    assert_invalid %w[parcels], parcels: [BOX.merge("grams" => 0)]
    assert_not File.exist?("#{@folder}/ran")
  end

  test "the engine gets the zone and one argument for each parcel" do
    fake_engine %(printf '%s\\n' "$@" > '#{@folder}/arguments')
    issue(zone: "NO", parcels: [BOX, { grams: 4, height_cm: 3, width_cm: 2, length_cm: 1 }])
    assert_equal %w[NO 40x30x20:2500 1x2x3:4], File.readlines("#{@folder}/arguments", chomp: true)
  end

  test "offers keep the order of the engine and ignore its diagnostics" do
    fake_engine "echo 'tariffs expire soon' >&2; printf 'Sea Bulk\\t9\\t500\\t700\\nBike\\t1\\t1000\\t300\\n'"
    assert_equal [offer("Sea Bulk", 9, 500, 700), offer("Bike", 1, 1000, 300)], issue["offers"]
  end

  test "an engine that fails after printing is unavailable" do
    fake_engine "printf 'Bike\\t1\\t1000\\t300\\n'; exit 1"
    assert_unavailable
  end

  test "a missing engine is unavailable" do
    ENV["FREIGHT_ENGINE"] = "#{@folder}/missing"
    assert_unavailable
  end

  test "an engine that is not executable is unavailable" do
    fake_engine "exit 0", mode: 0o644
    assert_unavailable
  end

  test "a quote is never priced again" do
    quote = issue
    fake_engine "printf 'Road Saver\\t1\\t500\\t1\\n'"
    assert_equal quote["offers"], fetch(quote)["offers"]
    assert_equal quote["offers"], book(quote, "Road Saver")["offers"]
  end

  test "a booking is saved until the last second" do
    quote = issue
    travel_to NOON + 24.hours - 1
    book(quote, "Air Express")
    assert_response 200
    assert_equal ["Air Express", NOON + 24.hours - 1], booking(quote)
  end

  test "a quote expires after exactly 24 hours, whatever the service" do
    quote = issue
    travel_to NOON + 24.hours
    assert_refused "expired", quote, "Road Saver"
    assert_refused "expired", quote, "Bike"
    assert_equal [nil, nil], booking(quote)
  end

  test "only an offered service can be booked" do
    quote = issue
    ["Bike", "Road", "", nil].each { |service| assert_refused "unknown_service", quote, service }
    assert_equal [nil, nil], booking(quote)
  end

  test "repeating a booking changes nothing, even after expiry" do
    quote = issue
    booked = book(quote, "Road Saver")
    [1.hour, 2.days].each do |delay|
      travel_to NOON + delay
      assert_equal booked, book(quote, "Road Saver")
      assert_response 200
    end
  end

  test "a booked quote refuses any other service, even after expiry" do
    quote = issue
    book(quote, "Road Saver")
    assert_refused "already_booked", quote, "Air Express"
    assert_refused "already_booked", quote, "Bike"
    travel_to NOON + 2.days
    assert_refused "already_booked", quote, "Air Express"
    assert_equal ["Road Saver", NOON], booking(quote)
  end

  test "a copy loaded before the booking cannot overwrite it" do
    quote = issue
    first, rival, repeat = Array.new(3) { Quote.find(quote["id"]) }
    first.book!("Road Saver")
    travel_to NOON + 1.hour
    assert_equal "already_booked", assert_raises(Quote::Refused) { rival.book!("Air Express") }.message
    repeat.book!("Road Saver")
    assert_equal ["Road Saver", NOON], booking(quote)
  end

  test "a copy loaded before the booking sees it even after expiry" do
    quote = issue
    first, rival, repeat = Array.new(3) { Quote.find(quote["id"]) }
    first.book!("Road Saver")
    travel_to NOON + 2.days
    assert_equal "already_booked", assert_raises(Quote::Refused) { rival.book!("Bike") }.message
    repeat.book!("Road Saver")
    assert_equal ["Road Saver", NOON], booking(quote)
  end

  test "a booking touches only its own quote" do
    one, other = issue, issue
    book(one, "Road Saver")
    assert_equal [nil, nil], booking(other)
    book(other, "Air Express")
    assert_equal [["Road Saver", NOON], ["Air Express", NOON]], [booking(one), booking(other)]
  end

  test "a quote without offers cannot be booked" do
    assert_refused "unknown_service", issue(zone: "ZZ"), "Road Saver"
  end

  test "an engine that is killed is unavailable" do
    fake_engine "printf 'Bike\\t1\\t1000\\t300\\n'; kill -KILL $$"
    assert_unavailable
  end

  test "the engine is looked up again for every quote" do
    ENV["FREIGHT_ENGINE"] = "#{@folder}/missing"
    assert_unavailable
    fake_engine "printf 'Bike\\t1\\t1000\\t300\\n'"
    assert_equal [offer("Bike", 1, 1000, 300)], issue["offers"]
    ENV.delete("FREIGHT_ENGINE")
    assert_equal 3, issue["offers"].size
  end

  test "the engine's path may hold a space" do
    fake_engine "printf 'Bike\\t1\\t1000\\t300\\n'"
    File.rename(ENV["FREIGHT_ENGINE"], ENV["FREIGHT_ENGINE"] = "#{@folder}/rate engine")
    assert_equal [offer("Bike", 1, 1000, 300)], issue["offers"]
  end

  private

  def issue(zone: "DE", parcels: [BOX])
    post "/quotes", params: { zone: zone, parcels: parcels }, as: :json
    JSON.parse(response.body)
  end

  def fetch(quote)
    get "/quotes/#{quote["id"]}"
    JSON.parse(response.body)
  end

  def book(quote, service)
    post "/quotes/#{quote["id"]}/book", params: { service: service }, as: :json
    JSON.parse(response.body)
  end

  def booking(quote)
    Quote.where(id: quote["id"]).pick(:booked_service, :booked_at)
  end

  def offer(service, days, grams, cents)
    { "service" => service, "days" => days, "chargeable_grams" => grams, "total_cents" => cents }
  end

  def fake_engine(script, mode: 0o755)
    path = "#{@folder}/freight"
    File.write(path, "#!/bin/sh\n#{script}\n", perm: mode)
    ENV["FREIGHT_ENGINE"] = path
  end

  def assert_invalid(fields, **input)
    body = issue(**input)
    assert_equal [422, { "invalid" => fields }, 0], [response.status, body, Quote.count], input.inspect
  end

  def assert_unavailable
    body = issue
    assert_equal [503, { "error" => "engine_unavailable" }, 0], [response.status, body, Quote.count]
  end

  def assert_refused(reason, quote, service)
    body = book(quote, service)
    assert_equal [409, { "error" => reason }], [response.status, body], service.inspect
  end
end
