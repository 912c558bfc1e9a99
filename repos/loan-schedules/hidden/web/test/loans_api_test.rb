require "minitest/autorun"
require "tmpdir"

class LoansApiTest < Minitest::Test
  FOLDER = Dir.mktmpdir("loans-api", "/tmp")
  REAL_ENGINE = File.expand_path("../../engine/target/debug/loan-engine", __dir__)
  SERIALS = (1..).each
  TERMS = { "plan" => "level", "principal_cents" => 100_000, "rate_bp" => 1200, "months" => 3,
            "start_date" => "2025-03-31" }.freeze
  ROW_KEYS = %w[number due_date payment_cents interest_cents principal_cents balance_cents paid_cents].freeze
  PAYOFF_KEYS = %w[balance_cents accrued_cents arrears_cents payoff_cents].freeze

  # Boots once. An app that cannot boot fails every test with the same reason.
  def self.boot_failure
    return @boot_failure if defined?(@boot_failure)

    ENV.update("RAILS_ENV" => "production", "SECRET_KEY_BASE" => "0123456789abcdef" * 8,
               "DATABASE_URL" => "sqlite3:#{FOLDER}/loans.sqlite3")
    require File.expand_path("../config/environment", __dir__)
    require "json"
    require "rack/mock"
    @boot_failure = nil
  rescue StandardError, ScriptError, SystemExit => error
    @boot_failure = "the app did not boot: #{error.full_message(highlight: false).lines.first(10).join}"
  end

  def setup
    flunk self.class.boot_failure if self.class.boot_failure
    ENV.delete("LOAN_ENGINE")
    @reference = "LN-#{SERIALS.next}"
  end

  def test_creating_and_showing_a_loan
    [body_of(201, create), body_of(200, show)].each do |loan|
      assert_fields TERMS.merge("reference" => @reference, "total_cents" => 102_007, "interest_cents" => 2007,
                                "paid_cents" => 0, "outstanding_cents" => 102_007, "status" => "active"), loan
      assert_exactly [[1, "2025-04-30", 34_003, 1000, 33_003, 66_997, 0], [2, "2025-05-30", 34_003, 670, 33_333, 33_664, 0],
                      [3, "2025-06-30", 34_001, 337, 33_664, 0, 0]], loan["instalments"].map { _1.values_at(*ROW_KEYS) }
    end
  end

  def test_the_largest_loan
    body_of 201, create("plan" => "linear", "principal_cents" => 100_000_000_000, "rate_bp" => 0, "months" => 480)
    body_of 201, pay(99_999_999_999)
    loan = body_of(200, show)
    assert_fields({ "plan" => "linear", "principal_cents" => 100_000_000_000, "rate_bp" => 0, "interest_cents" => 0,
                    "total_cents" => 100_000_000_000, "outstanding_cents" => 1 }, loan)
    assert_equal (1..480).to_a, loan["instalments"].map { _1["number"] }
    assert_fields({ "payment_cents" => 208_333_493, "paid_cents" => 208_333_492 }, loan["instalments"].last)
  end

  def test_a_schedule_that_ends_early
    loan = body_of(201, create("principal_cents" => 1000, "rate_bp" => 0, "months" => 300))
    assert_equal [300, 250], [loan["months"], loan["instalments"].size]
  end

  def test_the_shortest_and_longest_references
    ["7", "Z" * 20].each do |reference|
      @reference = reference
      body_of 201, create
      assert_equal reference, body_of(200, show)["reference"]
    end
  end

  def test_bad_references
    ["", "ln-1", "LN 1", "LN_1", "A" * 21, "LN-X\n", "no\nLN-X", 12, nil].each do |reference|
      assert_error 422, "reference", create("reference" => reference), reference.inspect
    end
  end

  def test_missing_fields
    ["reference", *TERMS.keys].each do |field|
      assert_error 422, field, post("/loans", TERMS.merge("reference" => @reference).except(field))
    end
    assert_error 404, "not_found", show
  end

  def test_values_beyond_the_limits_of_the_engine
    assert_bad_fields "plan" => ["weekly"], "principal_cents" => [999, -5000, 100_000_000_001, 10**30],
                      "rate_bp" => [-1, 10_001], "months" => [0, 481],
                      "start_date" => %w[2025-02-29 2025-3-1 20250331 1999-12-31]
  end

  def test_values_of_the_wrong_type
    assert_bad_fields "plan" => [nil, 1, ["level"]], "principal_cents" => ["100000", 100_000.5], "rate_bp" => ["1200", nil, false],
                      "months" => ["3", 3.5, [3]], "start_date" => [20_250_331, nil]
  end

  def test_strings_that_are_not_one_word
    assert_bad_fields "plan" => ["", "level ", "level 5000"],
                      "start_date" => ["", " 2025-03-31", "2025-03-31\n", "2025-03-31 2025-04-01"]
  end

  def test_a_body_that_is_not_json
    assert_equal 400, post_text("/loans", '{"reference": ').status
    body_of 201, create
    assert_equal 400, post_text("/loans/#{@reference}/payments", '{"amount_cents": ').status
  end

  def test_a_duplicate_reference_leaves_the_first_loan_alone
    body_of 201, create
    assert_error 409, "duplicate", create("months" => 12)
    loan = body_of(200, show)
    assert_equal [3, 3], [loan["months"], loan["instalments"].size]
  end

  def test_unknown_references
    [show, pay(100), pay(-1), payoff("2025-05-10"), payoff("never")].each { assert_error 404, "not_found", _1 }
  end

  def test_payments_fill_the_earliest_instalments
    body_of 201, create
    assert_equal [5000, 0, 0], shares(body_of(201, pay(5000)))
    [body_of(201, pay(65_000)), body_of(200, show)].each do |loan|
      assert_equal [34_003, 34_003, 1994], shares(loan)
      assert_fields({ "paid_cents" => 70_000, "outstanding_cents" => 32_007, "status" => "active" }, loan)
    end
  end

  def test_payments_belong_to_one_loan
    body_of 201, create
    body_of 201, create("reference" => "#{@reference}-B")
    body_of 201, pay(5000)
    assert_equal [0, 0, 0], shares(body_of(200, get("/loans/#{@reference}-B")))
  end

  def test_settling_a_loan_and_paying_too_much
    body_of 201, create
    body_of 201, pay(100_000)
    assert_error 422, "overpayment", pay(2008)
    loan = body_of(201, pay(2007))
    assert_fields({ "paid_cents" => 102_007, "outstanding_cents" => 0, "status" => "settled" }, loan)
    assert_equal [34_003, 34_003, 34_001], shares(loan)
    assert_error 422, "overpayment", pay(1)
  end

  def test_seeded_payments_until_the_loan_is_settled
    random = Random.new(1)
    due = body_of(201, create("plan" => "linear", "months" => 7))["instalments"].map { _1["payment_cents"] }
    paid = 0
    while paid < due.sum
      amount = [random.rand(1..30_000), due.sum - paid].min
      loan = body_of(201, pay(amount))
      paid += amount
      assert_equal due.each_index.map { (paid - due.first(_1).sum).clamp(0, due[_1]) }, shares(loan)
      assert_fields({ "paid_cents" => paid, "outstanding_cents" => due.sum - paid,
                      "status" => paid == due.sum ? "settled" : "active" }, loan)
    end
  end

  def test_bad_amounts
    body_of 201, create
    [0, -100, 10.5, "100", nil, true].each { assert_error 422, "amount_cents", pay(_1), _1.inspect }
    assert_error 422, "amount_cents", post("/loans/#{@reference}/payments", {})
    assert_fields({ "paid_cents" => 0 }, body_of(200, show))
  end

  def test_payoff_in_arrears
    body_of 201, create
    assert_payoff [100_000, 966, 0, 100_966], "2025-04-29"
    assert_payoff [66_997, 0, 34_003, 101_000], "2025-04-30"
    body_of 201, pay(30_000)
    assert_payoff [66_997, 223, 4003, 71_223], "2025-05-10"
    assert_payoff [0, 0, 72_007, 72_007], "2030-01-01"
  end

  def test_payoff_when_ahead
    body_of 201, create
    body_of 201, pay(40_000)
    assert_payoff [66_997, 223, -5997, 61_223], "2025-05-10"
    body_of 201, pay(62_007)
    assert_payoff [100_000, 0, -102_007, 0], "2025-03-31"
  end

  def test_bad_payoff_dates
    body_of 201, create
    ["", "2025-03-30", "2025-06-31", "soon", "2025-05-10%20", "2025-05-10%0A", "2025-05-10%20x"].each do |on|
      assert_error 422, "on", payoff(on), on
    end
    assert_error 422, "on", get("/loans/#{@reference}/payoff")
  end

  def test_the_figures_come_from_the_engine
    use_engine "'#{REAL_ENGINE}' | sed -u -e 's/^ROW 3 2025-06-30/ROW 3 2025-06-27/' -e 's/^PAYOFF 66997 223/PAYOFF 66997 200/'"
    assert_equal "2025-06-27", body_of(201, create)["instalments"].last["due_date"]
    assert_payoff [66_997, 200, 34_003, 101_200], "2025-05-10"
    ENV.delete("LOAN_ENGINE")
    assert_equal "2025-06-27", body_of(200, show)["instalments"].last["due_date"]
  end

  def test_a_missing_engine
    assert_unavailable { ENV["LOAN_ENGINE"] = File.join(FOLDER, "absent") }
  end

  def test_an_engine_that_cannot_be_executed
    assert_unavailable { File.write(ENV["LOAN_ENGINE"] = File.join(FOLDER, "plain-file"), "", perm: 0o644) }
  end

  def test_an_engine_that_answers_and_then_fails
    assert_unavailable { use_engine "'#{REAL_ENGINE}'; exit 3" }
  end

  def test_an_engine_whose_answer_is_cut_short
    assert_unavailable { use_engine "head -n 1 | '#{REAL_ENGINE}' | sed '$d'" }
  end

  private

  def get(path) = Rack::MockRequest.new(Rails.application).get(path, headers)

  def post(path, body) = post_text(path, JSON.generate(body))

  def post_text(path, text)
    Rack::MockRequest.new(Rails.application).post(path, headers.merge("CONTENT_TYPE" => "application/json", input: text))
  end

  def headers = { "HTTP_HOST" => "localhost", "HTTP_ACCEPT" => "application/json", "REMOTE_ADDR" => "127.0.0.1" }

  def create(changes = {}) = post("/loans", TERMS.merge({ "reference" => @reference }, changes))

  def show = get("/loans/#{@reference}")

  def pay(amount) = post("/loans/#{@reference}/payments", { "amount_cents" => amount })

  def payoff(on) = get("/loans/#{@reference}/payoff?on=#{on}")

  def shares(loan) = loan["instalments"].map { _1["paid_cents"] }

  def use_engine(script)
    ENV["LOAN_ENGINE"] = path = File.join(FOLDER, "engine-#{@reference}")
    File.write(path, "#!/bin/sh\n#{script}\n", perm: 0o755)
  end

  def body_of(status, response, note = nil)
    assert_equal status, response.status, "#{note} #{response.body[0, 300]}"
    assert_equal "application/json", response.media_type
    JSON.parse(response.body)
  end

  # Tells 100 from 100.0, which == does not.
  def assert_exactly(expected, actual)
    assert_equal expected.inspect, actual.inspect
  end

  def assert_fields(expected, actual)
    assert_exactly expected, actual.slice(*expected.keys)
  end

  def assert_error(status, code, response, note = nil)
    assert_equal code, body_of(status, response, note)["error"], note
  end

  def assert_bad_fields(values_by_field)
    values_by_field.each do |field, values|
      values.each { assert_error 422, field, create(field => _1), "#{field} #{_1.inspect}" }
    end
    assert_error 404, "not_found", show
  end

  def assert_payoff(figures, on)
    assert_fields PAYOFF_KEYS.zip(figures).to_h, body_of(200, payoff(on))
  end

  def assert_unavailable
    body_of 201, create
    yield
    assert_error 503, "engine_unavailable", create("reference" => "#{@reference}-B")
    assert_error 404, "not_found", get("/loans/#{@reference}-B")
    assert_error 503, "engine_unavailable", payoff("2025-05-10")
    body_of 201, pay(100)
    assert_equal [100, 0, 0], shares(body_of(200, show))
  end
end
