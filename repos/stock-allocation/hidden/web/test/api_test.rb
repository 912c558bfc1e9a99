require "fileutils"
require "json"
require "minitest/autorun"
require "tmpdir"

# Sends Rack requests to the application. Everything is kept inside this class, clear of the application's own names.
class StockApiTest < Minitest::Test
  WEB = File.expand_path("..", __dir__)
  FOLDER = Dir.mktmpdir("stock-api")
  Minitest.after_run { FileUtils.remove_entry(FOLDER) }

  ENV["RAILS_ENV"] = "test"
  ENV["DATABASE_URL"] = "sqlite3:#{FOLDER}/db.sqlite3"

  def self.application
    @application ||= begin
      require "#{WEB}/config/environment"
      require "rack/mock"
      Rails.logger.level = :error
      ActiveRecord::Migration.verbose = false
      load "#{WEB}/db/schema.rb"
      Rails.application
    end
  end

  def setup
    ENV.delete("STOCK_ENGINE")
    @client = self.class.application.then { |application| Rack::MockRequest.new(application) }
    ActiveRecord::Base.with_connection do |database|
      database.disable_referential_integrity do
        (database.tables - %w[schema_migrations ar_internal_metadata]).each do |table|
          database.execute("DELETE FROM #{database.quote_table_name(table)}")
        end
      end
    end
  end

  def test_receiving_a_lot
    stored = lot(available: 6)
    assert_equal [201, stored], post("/lots", lot)
    assert_equal [200, { lots: [stored] }], get("/lots")
  end

  def test_unknown_fields_are_ignored
    assert_equal [201, lot(available: 6)], post("/lots", lot(available: 99, colour: "white"))
    status, allocation = post("/allocations", ship_on: "2031-03-01", status: "cancelled", orders: [order(note: "back door")])
    assert_equal [201, "reserved"], [status, allocation[:status]]
  end

  def test_values_at_their_limits
    name = "a-Z_9#{"x" * 27}"
    fields = { code: name, sku: name, quantity: 10**12, expires_on: "2999-12-31" }
    assert_equal [201, fields.merge(available: 10**12)], post("/lots", fields)
    allocation = allocate(order(ref: name, sku: name, quantity: 10**12, priority: 9, min_days: 3650), ship_on: "2000-01-01")
    assert_equal [result(name, 0, name => 10**12)], allocation[:orders]
  end

  def test_lots_are_sorted_by_expiry_then_code
    stock(code: "A", expires_on: "2031-05-01")
    %w[a1 L9 L10].each { |code| stock(code:, expires_on: "2031-04-01") }
    assert_equal %w[L10 L9 a1 A], available.keys
  end

  def test_lots_can_be_filtered_by_sku
    stock(code: "L1")
    stock(code: "L2", sku: "eggs")
    stock(code: "L3", sku: "Eggs")
    assert_equal [200, { lots: [lot(code: "L2", sku: "eggs", available: 6)] }], get("/lots?sku=eggs")
    assert_equal [200, { lots: [] }], get("/lots?sku=flour")
  end

  def test_duplicate_lot_code
    stock
    assert_equal [409, { error: "duplicate" }], post("/lots", lot(sku: "eggs", quantity: 9))
    assert_invalid "/lots", lot(quantity: 0)
    stock(code: "l1", quantity: 2)
    assert_equal({ "L1" => 6, "l1" => 2 }, available)
  end

  def test_lot_fields_are_required
    lot.each_key { |field| assert_invalid "/lots", lot.except(field) }
    assert_empty available
  end

  def test_invalid_lots
    { code: ["", "L 1", "L1\n", "x" * 33, 7, ["L1"]],
      sku: ["whole milk", "milk\neggs", "café", nil],
      quantity: [0, -1, 10**12 + 1, "5", 2.5, true],
      expires_on: ["2031-02-29", "2031-3-20", "20310320", "2031-03-20T00:00:00Z", "1999-12-31", "3000-01-01", 20_310_320] }
      .each { |field, values| values.each { |value| assert_invalid "/lots", lot(field => value) } }
    assert_empty available
  end

  def test_malformed_json
    %w[/lots /allocations].each do |path|
      assert_equal 400, @client.post(path, input: '{"code": ', "CONTENT_TYPE" => "application/json").status
    end
  end

  def test_allocating_reserves_stock
    stock(code: "L1", quantity: 6, expires_on: "2031-03-20")
    stock(code: "L2", quantity: 4, expires_on: "2031-03-10")
    stock(code: "L3", quantity: 9, expires_on: "2031-03-02")
    allocation = allocate(order(ref: "cafe", quantity: 5, min_days: 7), order(ref: "school", quantity: 10, min_days: 7))

    assert_kind_of Integer, allocation[:id]
    orders = [result("cafe", 2, "L2" => 3), result("school", 3, "L2" => 1, "L1" => 6)]
    assert_equal({ ship_on: "2031-03-01", status: "reserved", orders: }, allocation.except(:id))
    assert_equal [200, allocation], get("/allocations/#{allocation[:id]}")
    assert_equal [["L3", 9, 9], ["L2", 4, 0], ["L1", 6, 0]],
                 get("/lots").last[:lots].map { |lot| lot.values_at(:code, :quantity, :available) }
  end

  def test_later_allocations_see_only_available_stock
    stock(code: "L1", quantity: 3, expires_on: "2031-03-10")
    stock(code: "L2", quantity: 6)
    allocate(order(quantity: 5))
    assert_equal [result("cafe", 1, "L2" => 4)], allocate(order(quantity: 5))[:orders]
    assert_equal [result("cafe", 5)], allocate(order(quantity: 5))[:orders]
  end

  def test_allocating_without_any_stock
    assert_equal [result("cafe", 2)], allocate(order)[:orders]
  end

  def test_orders_of_several_skus_keep_the_request_order
    stock(code: "L1")
    stock(code: "L2", sku: "eggs")
    allocation = allocate(order(ref: "z", priority: 9), order(ref: "30", sku: "flour"), order(ref: "a", sku: "eggs", priority: 1))
    assert_equal [result("z", 0, "L1" => 2), result("30", 2), result("a", 0, "L2" => 2)], allocation[:orders]
    assert_equal [200, allocation], get("/allocations/#{allocation[:id]}")
  end

  def test_defaults
    stock(quantity: 8, expires_on: "2031-03-01")
    allocation = allocate(order(ref: "a", quantity: 6), order(ref: "b", quantity: 6, priority: 5, min_days: 0, whole: false),
                          order(ref: "c", priority: 4), order(ref: "d", priority: 6))
    assert_equal [3, 3, 2, 0], allocation[:orders].map { |order| order[:allocated] }
  end

  def test_whole_orders
    stock(quantity: 6)
    allocation = allocate(order(ref: "a", quantity: 7, priority: 1, whole: true), order(ref: "b", quantity: 7, whole: false))
    assert_equal [result("a", 7), result("b", 1, "L1" => 6)], allocation[:orders]
  end

  def test_invalid_allocations
    stock
    assert_invalid "/allocations", { orders: [order] }
    assert_invalid "/allocations", { ship_on: "2031-03-01" }
    ["2031-02-30", "1 March 2031", "1999-12-31", 5].each { |ship_on| assert_invalid "/allocations", { ship_on:, orders: [order] } }
    [[], "cafe", order, ["cafe"], [7], [order, true], [order, order(sku: "eggs")]].each do |orders|
      assert_invalid "/allocations", { ship_on: "2031-03-01", orders: }
    end
    assert_equal({ "L1" => 6 }, available)
  end

  def test_one_invalid_order_refuses_the_whole_request
    stock
    changes = { ref: ["", "a b", "cafe\n", 7], sku: ["whole milk"], quantity: [0, "5", 2.5, 10**12 + 1],
                priority: [0, 10, "1"], min_days: [-1, 3651, "0"], whole: ["true", 1] }
    invalid = changes.flat_map { |field, values| values.map { |value| order(field => value) } }
    (invalid + order.keys.map { |field| order.except(field) }).each do |entry|
      assert_invalid "/allocations", { ship_on: "2031-03-01", orders: [order(ref: "good"), entry] }
    end
    assert_equal({ "L1" => 6 }, available)
  end

  def test_cancelling_returns_only_its_own_units
    stock(code: "L1", quantity: 3, expires_on: "2031-03-10")
    stock(code: "L2", quantity: 6)
    first = allocate(order(ref: "a"), order(ref: "b"))
    second = allocate(order)

    cancelled = first.merge(status: "cancelled")
    assert_equal [200, cancelled], post("/allocations/#{first[:id]}/cancel")
    assert_equal [200, cancelled], get("/allocations/#{first[:id]}")
    assert_equal [200, second], get("/allocations/#{second[:id]}")
    assert_equal({ "L1" => 3, "L2" => 4 }, available)
  end

  def test_cancelling_twice
    stock
    path = "/allocations/#{allocate(order)[:id]}/cancel"
    assert_equal 200, post(path).first
    assert_equal [409, { error: "already_cancelled" }], post(path)
    assert_equal({ "L1" => 6 }, available)
  end

  def test_unknown_allocation
    assert_equal [404, { error: "not_found" }], get("/allocations/987654")
    assert_equal [404, { error: "not_found" }], post("/allocations/987654/cancel")
  end

  def test_the_engine_decides
    stock(code: "L1", expires_on: "2031-03-10")
    stock(code: "L2")
    use_engine "PICK cafe L2 1\nDONE cafe 1 1\nLEFT L1 6\nLEFT L2 5\n", status: 0
    assert_equal [result("cafe", 1, "L2" => 1)], allocate(order)[:orders]
    assert_equal({ "L1" => 6, "L2" => 5 }, available)
  end

  def test_engine_that_fails
    stock
    use_engine "PICK cafe L1 2\nDONE cafe 2 0\nLEFT L1 4\n", status: 101
    assert_engine_failed
  end

  def test_engine_that_is_missing
    stock
    ENV["STOCK_ENGINE"] = "#{FOLDER}/no-such-engine"
    assert_engine_failed
  end

  private

  def lot(changes = {}) = { code: "L1", sku: "milk", quantity: 6, expires_on: "2031-03-20" }.merge(changes)

  def order(changes = {}) = { ref: "cafe", sku: "milk", quantity: 2 }.merge(changes)

  def result(ref, short, picks = {})
    { ref:, allocated: picks.values.sum, short:, picks: picks.map { |lot, quantity| { lot:, quantity: } } }
  end

  def get(path) = read(@client.get(path))

  def post(path, body = nil)
    read(@client.post(path, body ? { input: JSON.generate(body), "CONTENT_TYPE" => "application/json" } : {}))
  end

  def read(response)
    assert_equal "application/json", response.media_type, "status #{response.status}: #{response.body[0, 300]}"
    [response.status, JSON.parse(response.body, symbolize_names: true)]
  end

  def create(path, body)
    status, created = post(path, body)
    assert_equal 201, status, "POST #{path} #{body} gave #{created}"
    created
  end

  def stock(changes = {}) = create("/lots", lot(changes))

  def allocate(*orders, ship_on: "2031-03-01") = create("/allocations", { ship_on:, orders: })

  def available = get("/lots").last.fetch(:lots).to_h { |lot| lot.values_at(:code, :available) }

  def use_engine(output, status:)
    ENV["STOCK_ENGINE"] = path = "#{FOLDER}/engine-#{status}"
    File.write(path, "#!/bin/sh\ncat >/dev/null\nprintf '%s' '#{output}'\nexit #{status}\n", perm: 0o755)
  end

  def assert_invalid(path, body)
    assert_equal [422, { error: "invalid" }], post(path, body), "POST #{path} #{body}"
  end

  def assert_engine_failed
    assert_equal [502, { error: "engine_failed" }], post("/allocations", { ship_on: "2031-03-01", orders: [order] })
    assert_equal({ "L1" => 6 }, available)
  end
end
