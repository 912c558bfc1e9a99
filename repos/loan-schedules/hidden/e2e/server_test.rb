require "minitest/autorun"
require "json"
require "net/http"
require "socket"
require "tmpdir"

class ServerTest < Minitest::Test
  WEB = File.expand_path("../web", __dir__)
  HOST = "127.0.0.1".freeze
  BOOT_SECONDS = 60
  LOAN = { reference: "LN-1", plan: "level", principal_cents: 100_000, rate_bp: 1200, months: 3,
           start_date: "2025-03-31" }.freeze

  def setup
    @folder = Dir.mktmpdir("loans-server", "/tmp")
    @log = File.join(@folder, "puma.log")
  end

  def teardown
    stop_server
    warn "puma's log for #{name}:\n#{log}" unless passed?
  end

  def test_the_life_of_a_loan
    start_server
    exchange 404, "/loans/LN-1"
    assert_equal "start_date", exchange(422, "/loans", LOAN.merge(start_date: "2025-02-29"))["error"]

    loan = exchange(201, "/loans", LOAN)
    assert_equal [["2025-04-30", 34_003], ["2025-05-30", 34_003], ["2025-06-30", 34_001]],
                 loan["instalments"].map { _1.values_at("due_date", "payment_cents") }

    assert_equal 68_004, exchange(201, "/loans/LN-1/payments", amount_cents: 34_003)["outstanding_cents"]
    assert_equal 67_220, exchange(200, "/loans/LN-1/payoff?on=2025-05-10")["payoff_cents"]
    assert_equal "overpayment", exchange(422, "/loans/LN-1/payments", amount_cents: 68_005)["error"]
    exchange 201, "/loans/LN-1/payments", amount_cents: 68_004
    assert_equal "settled", exchange(200, "/loans/LN-1")["status"]
  end

  def test_loans_and_payments_survive_a_restart
    start_server
    exchange 201, "/loans", LOAN
    exchange 201, "/loans/LN-1/payments", amount_cents: 40_000
    stop_server

    start_server
    loan = exchange(200, "/loans/LN-1")
    assert_equal [40_000, 62_007], loan.values_at("paid_cents", "outstanding_cents")
    assert_equal [34_003, 5997, 0], loan["instalments"].map { _1["paid_cents"] }
    assert_equal "duplicate", exchange(409, "/loans", LOAN)["error"]
    assert_equal 41_000, exchange(201, "/loans/LN-1/payments", amount_cents: 1000)["paid_cents"]
    assert_equal 0, exchange(201, "/loans", LOAN.merge(reference: "LN-2"))["paid_cents"]
  end

  private

  def start_server
    @port = TCPServer.open(HOST, 0) { _1.addr[1] }
    environment = { "RAILS_ENV" => "production", "SECRET_KEY_BASE" => "0123456789abcdef" * 8,
                    "DATABASE_URL" => "sqlite3:#{@folder}/loans.sqlite3", "LOAN_ENGINE" => nil }
    @server = Process.detach(spawn(environment, "puma", "-e", "production", "-b", "tcp://#{HOST}:#{@port}", "config.ru",
                                   chdir: WEB, in: File::NULL, %i[out err] => [@log, "a"]))
    deadline = now + BOOT_SECONDS
    until listening?
      flunk "puma exited before it listened:\n#{log}" unless @server.alive?
      flunk "puma did not listen within #{BOOT_SECONDS} seconds:\n#{log}" if now > deadline
      sleep 0.1
    end
  end

  def stop_server
    %w[TERM KILL].each do |signal|
      break unless @server&.alive?

      Process.kill(signal, @server.pid)
      @server.join(15)
    end
  rescue Errno::ESRCH
    nil
  end

  def listening?
    TCPSocket.new(HOST, @port).close
    true
  rescue SystemCallError
    false
  end

  # Sends a POST if there is a body, else a GET, and returns the JSON of a response that has the status.
  def exchange(status, path, body = nil)
    headers = { "Accept" => "application/json" }
    response = Net::HTTP.start(HOST, @port, nil, read_timeout: 30) do |http|
      next http.get(path, headers) unless body

      http.post(path, JSON.generate(body), headers.merge("Content-Type" => "application/json"))
    end
    assert_equal status, response.code.to_i, "#{path}: #{response.body.to_s[0, 300]}"
    JSON.parse(response.body)
  end

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  def log = File.exist?(@log) ? File.read(@log).scrub.lines.last(60).join : ""
end
