require "fileutils"
require "json"
require "minitest/autorun"
require "net/http"
require "open3"
require "socket"
require "tmpdir"

# Runs the application under puma, with the real engine and a database file, and speaks HTTP to it.
class ServerTest < Minitest::Test
  WEB = File.expand_path("../web", __dir__)
  HOST = "127.0.0.1"
  PATIENCE = 60 # seconds

  def setup
    @folder = Dir.mktmpdir("stock-server")
    @log = File.join(@folder, "puma.log")
    @env = { "RAILS_ENV" => "production", "DATABASE_URL" => "sqlite3:#{@folder}/db.sqlite3", "STOCK_ENGINE" => nil }
    output, status = Open3.capture2e(@env, "ruby", "-e", "require ARGV[0]; load ARGV[1]",
                                     "#{WEB}/config/environment.rb", "#{WEB}/db/schema.rb", chdir: WEB)
    assert status.success?, "the database could not be set up:\n#{output}"
  end

  def teardown
    stop_server
    warn "puma's log for #{name}:\n#{File.readlines(@log).last(80).join}" if !passed? && File.exist?(@log)
    FileUtils.remove_entry(@folder)
  end

  def test_a_day_of_orders_with_the_server_started_elsewhere
    start_server(from: @folder)
    stock "M2", "milk", 6, "2032-03-20"
    stock "M1", "milk", 4, "2032-03-01"
    stock "M0", "milk", 9, "2032-02-29"
    stock "E1", "eggs", 12, "2032-04-01"

    morning = allocate("2032-02-23",
                       { ref: "cafe", sku: "milk", quantity: 5, min_days: 7 },
                       { ref: "hotel", sku: "milk", quantity: 8, min_days: 7, whole: true },
                       { ref: "school", sku: "milk", quantity: 10, min_days: 7 },
                       { ref: "bakery", sku: "eggs", quantity: 5, priority: 1 })
    assert_equal [["cafe", 3, 2, [["M1", 3]]], ["hotel", 0, 8, []], ["school", 7, 3, [["M1", 1], ["M2", 6]]],
                  ["bakery", 5, 0, [["E1", 5]]]], summary(morning)
    assert_equal [["M0", 9], ["M1", 0], ["M2", 0], ["E1", 7]], available

    hotel = { ref: "hotel", sku: "milk", quantity: 8, min_days: 7, whole: true }
    assert_equal [["hotel", 0, 8, []]], summary(allocate("2032-02-23", hotel))
    assert_equal [200, morning.merge(status: "cancelled")], post("/allocations/#{morning[:id]}/cancel")
    assert_equal [["hotel", 8, 0, [["M1", 4], ["M2", 4]]]], summary(allocate("2032-02-23", hotel))

    assert_equal [422, { error: "invalid" }], post("/allocations", { ship_on: "2031-02-29", orders: [hotel] })
    assert_equal [404, { error: "not_found" }], get("/allocations/987654")
    assert_equal [["M0", 9], ["M1", 0], ["M2", 2], ["E1", 12]], available
  end

  def test_stock_and_allocations_survive_a_restart
    start_server(from: WEB)
    stock "L1", "milk", 10, "2031-03-20"
    before = allocate("2031-03-01", { ref: "cafe", sku: "milk", quantity: 7 })

    stop_server
    start_server(from: WEB)

    assert_equal [["L1", 3]], available
    assert_equal [200, before], get("/allocations/#{before[:id]}")
    after = allocate("2031-03-01", { ref: "school", sku: "milk", quantity: 5 })
    refute_equal before[:id], after[:id]
    assert_equal [["school", 3, 2, [["L1", 3]]]], summary(after)
    assert_equal [200, before.merge(status: "cancelled")], post("/allocations/#{before[:id]}/cancel")
    assert_equal [["L1", 7]], available
  end

  private

  def start_server(from:)
    @port = TCPServer.open(HOST, 0) { |socket| socket.addr[1] }
    pid = spawn(@env, "puma", "--environment", "production", "--bind", "tcp://#{HOST}:#{@port}", "#{WEB}/config.ru",
                chdir: from, in: File::NULL, %i[out err] => [@log, "a"])
    @server = Process.detach(pid)
    deadline = now + PATIENCE
    until listening?
      flunk "puma exited before it opened its port" if @server.join(0.1)
      flunk "puma did not open its port within #{PATIENCE} seconds" if now > deadline
    end
  end

  def stop_server
    %w[TERM KILL].each do |signal|
      break unless @server&.alive?

      Process.kill(signal, @server.pid)
      @server.join(15)
    end
  rescue Errno::ESRCH
    @server.join
  end

  def listening?
    TCPSocket.open(HOST, @port) { true }
  rescue Errno::ECONNREFUSED
    false
  end

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  def get(path) = exchange(Net::HTTP::Get.new(path))

  def post(path, body = nil)
    request = Net::HTTP::Post.new(path)
    if body
      request.content_type = "application/json"
      request.body = JSON.generate(body)
    end
    exchange(request)
  end

  def exchange(request)
    response = Net::HTTP.start(HOST, @port, nil, read_timeout: PATIENCE) { |http| http.request(request) }
    assert_equal "application/json", response.content_type, "#{request.method} #{request.path} gave status #{response.code}"
    [response.code.to_i, JSON.parse(response.body, symbolize_names: true)]
  end

  def create(path, body)
    status, created = post(path, body)
    assert_equal 201, status, "POST #{path} #{body} gave #{created}"
    created
  end

  def stock(code, sku, quantity, expires_on) = create("/lots", { code:, sku:, quantity:, expires_on: })

  def allocate(ship_on, *orders) = create("/allocations", { ship_on:, orders: })

  def available = get("/lots").last.fetch(:lots).map { |lot| lot.values_at(:code, :available) }

  def summary(allocation)
    allocation.fetch(:orders).map do |order|
      [*order.values_at(:ref, :allocated, :short), order[:picks].map { |pick| pick.values_at(:lot, :quantity) }]
    end
  end
end
