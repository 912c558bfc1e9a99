require "minitest/autorun"
require "date"
require "open3"
require "timeout"

# The rules of the brief, in exact arithmetic and on Ruby's own calendar.
module Rules
  module_function

  def due_date(start, number)
    date = start >> number
    date = Date.new(date.year, date.month, -1) if start.next_day.day == 1
    return date if date.cwday <= 5

    monday = date + (8 - date.cwday)
    monday.month == date.month ? monday : monday - 3
  end

  # Each row is [payment, interest, principal part, balance]. The block gives a principal part from the interest.
  def amounts(principal, rate, months)
    balance = principal
    (1..months).filter_map do |number|
      next if balance.zero?

      interest = Rational(balance * rate, 120_000).round(half: :even)
      part = number == months ? balance : [yield(interest), balance].min
      [part + interest, interest, part, balance -= part]
    end
  end

  def rows(plan, principal, rate, months, start)
    level = ->(payment) { amounts(principal, rate, months) { |interest| payment - interest } }
    rows = if plan == "level"
             level.call((1..2 * principal).bsearch { |payment| level.call(payment).last.first <= payment })
           else
             amounts(principal, rate, months) { principal / months }
           end
    rows.map.with_index(1) { |row, number| [number, due_date(Date.iso8601(start), number), *row] }
  end

  def schedule(*terms)
    table = rows(*terms)
    table.map { |row| "ROW #{row.join(" ")}" } << "END #{table.sum { _1[2] }} #{table.sum { _1[3] }}"
  end

  def payoff(plan, principal, rate, months, start, on)
    paid, open = rows(plan, principal, rate, months, start).partition { |row| row[1] <= on }
    return "PAYOFF 0 0" if open.empty?

    since, balance = paid.last&.values_at(1, 5) || [Date.iso8601(start), principal]
    due, interest = open.first.values_at(1, 3)
    "PAYOFF #{balance} #{(interest * (on - since) / (due - since)).floor}"
  end
end

class EngineTest < Minitest::Test
  ENGINE = File.expand_path("../engine/target/debug/loan-engine", __dir__)
  DEADLINE = 20
  TERMS = { plan: "level", principal: 100_000, rate: 1200, months: 3, start: "2025-03-31" }.freeze
  EXAMPLE = "level 100000 1200 3 2025-03-31".freeze

  def test_the_example
    assert_equal ["ROW 1 2025-04-30 34003 1000 33003 66997", "ROW 2 2025-05-30 34003 670 33333 33664",
                  "ROW 3 2025-06-30 34001 337 33664 0", "END 102007 2007", "PAYOFF 66997 223"],
                 ask("SCHEDULE #{EXAMPLE}", "PAYOFF #{EXAMPLE} 2025-05-10")
  end

  def test_the_last_linear_instalment_takes_the_remainder
    assert_equal ["ROW 1 2025-04-10 34333 1000 33333 66668", "ROW 2 2025-05-12 34000 667 33333 33335",
                  "ROW 3 2025-06-10 33668 333 33335 0", "END 102001 2000"],
                 ask("SCHEDULE linear 100001 1200 3 2025-03-10")
  end

  def test_a_single_instalment
    %w[level linear].each do |plan|
      assert_equal ["ROW 1 2025-04-10 50500 500 50000 0", "END 50500 500"], ask("SCHEDULE #{plan} 50000 1200 1 2025-03-10")
    end
  end

  def test_exact_halves_of_a_cent_go_to_the_even_cent
    { 1049 => 10, 1050 => 10, 1051 => 11, 1149 => 11, 1150 => 12, 1250 => 12 }.each do |principal, interest|
      assert_equal "END #{principal + interest} #{interest}", ask("SCHEDULE linear #{principal} 1200 1 2025-03-10").last
    end
  end

  def test_level_payments_without_interest
    assert_equal %w[334 334 332], column(3, "level 1000 0 3 2025-03-10")
    assert_equal %w[250 250 250 250], column(3, "level 1000 0 4 2025-03-10")
  end

  def test_a_level_schedule_can_end_early
    assert_equal ["3"] * 333 + ["1"], column(3, "level 1000 0 480 2025-03-10")
    assert_equal ["4"] * 250, column(3, "level 1000 0 300 2025-03-10")
    assert_schedule "level", 5000, 2400, 360, "2025-03-10"
  end

  def test_the_level_payment_is_the_smallest_that_is_enough
    [[1000, 1200, 12], [1019, 499, 24], [1234, 1999, 36], [2500, 50, 60], [750_000, 899, 48], [25_000_000, 425, 360]]
      .each { |terms| assert_schedule "level", *terms, "2025-03-10" }
    (1000..1030).each { |principal| assert_schedule "level", principal, 1800, 12, "2025-03-10" }
  end

  def test_long_linear_schedules
    assert_schedule "linear", 1000, 10_000, 480, "2025-03-10"
    assert_schedule "linear", 31_415_926, 600, 240, "2024-08-30"
  end

  def test_the_largest_loans
    %w[level linear].product([1, 777, 10_000]).each do |plan, rate|
      assert_schedule plan, 100_000_000_000, rate, 480, "2199-12-31"
    end
    assert_schedule "level", 99_999_999_999, 9999, 2, "2000-01-01"
  end

  def test_a_short_month_does_not_pull_later_dates_back
    assert_equal %w[2024-02-29 2024-03-29 2024-04-30 2024-05-30], due_dates("2024-01-30", 4)
    assert_equal %w[2023-02-28 2023-03-29], due_dates("2023-01-29", 2)
  end

  def test_a_start_at_a_month_end_keeps_to_month_ends
    assert_equal %w[2023-03-31], due_dates("2023-02-28", 1)
    assert_equal %w[2024-12-31 2025-01-31 2025-02-28 2025-03-31], due_dates("2024-11-30", 4)
  end

  def test_the_28th_of_a_leap_february_is_not_a_month_end
    assert_equal %w[2024-03-28], due_dates("2024-02-28", 1)
  end

  def test_leap_years_at_the_centuries
    assert_equal %w[2000-02-29], due_dates("2000-01-31", 1)
    assert_equal %w[2100-02-26 2100-03-31], due_dates("2100-01-31", 2)
  end

  def test_weekends_move_to_monday_and_later_dates_stay
    assert_equal %w[2025-02-17 2025-03-17 2025-04-15 2025-05-15 2025-06-16], due_dates("2025-01-15", 5)
  end

  def test_weekends_move_to_friday_rather_than_leave_the_month
    assert_equal %w[2025-08-29 2025-09-30 2025-10-30 2025-11-28], due_dates("2025-07-30", 4)
    assert_equal %w[2025-03-31], due_dates("2025-01-29", 2).drop(1)
  end

  def test_due_dates_from_every_late_day_of_the_month
    (Date.new(2023, 12, 1)..Date.new(2024, 4, 30)).select { _1.day >= 27 }.each do |start|
      assert_schedule "linear", 90_000, 700, 30, start.iso8601
    end
  end

  def test_payoff_at_the_edges_of_periods
    { "2025-03-31" => "100000 0", "2025-04-01" => "100000 33", "2025-04-29" => "100000 966", "2025-04-30" => "66997 0",
      "2025-05-30" => "33664 0", "2025-05-31" => "33664 10", "2025-06-29" => "33664 326", "2025-06-30" => "0 0",
      "2199-12-31" => "0 0" }.each do |on, answer|
      assert_equal ["PAYOFF #{answer}"], ask("PAYOFF #{EXAMPLE} #{on}"), "on #{on}"
    end
  end

  def test_payoff_on_every_day_of_a_loan
    [["linear", 8_000_003, 1450, 4, "2023-12-16"], ["level", 100_000_000_000, 10_000, 4, "2099-11-30"]].each do |terms|
      days = (0..130).map { Date.iso8601(terms.last) + _1 }
      assert_equal days.map { Rules.payoff(*terms, _1) }, ask(*days.map { "PAYOFF #{terms.join(" ")} #{_1}" })
    end
  end

  def test_payoff_after_a_schedule_that_ended_early
    assert_equal ["PAYOFF 0 0"], ask("PAYOFF level 1000 0 300 2025-03-10 2047-01-01")
  end

  def test_seeded_loans
    random = Random.new(1)
    6.times do
      loans = Array.new(10) do
        start = Date.new(random.rand(2000..2190), random.rand(1..12), [1, 15, 28, -3, -2, -1].sample(random: random))
        [%w[level linear].sample(random: random), random.rand(1000..10**random.rand(4..11)), random.rand(0..10_000),
         random.rand(1..36), start.iso8601]
      end
      days = loans.map { |terms| Date.iso8601(terms.last) + random.rand(0..32 * terms[3]) }
      assert_equal loans.flat_map { Rules.schedule(*_1) }, ask(*loans.map { "SCHEDULE #{_1.join(" ")}" })
      assert_equal loans.zip(days).map { |terms, on| Rules.payoff(*terms, on) },
                   ask(*loans.zip(days).map { "PAYOFF #{_1.join(" ")} #{_2}" })
    end
  end

  def test_unknown_commands
    assert_equal ["ERR command"] * 3, ask("QUOTE #{EXAMPLE}", "schedule #{EXAMPLE}", "HELP")
  end

  def test_wrong_numbers_of_arguments
    assert_equal ["ERR arguments"] * 6,
                 ask("SCHEDULE", "PAYOFF", "SCHEDULE weekly 1", "SCHEDULE #{EXAMPLE} 2025-05-10", "PAYOFF #{EXAMPLE}",
                     "PAYOFF #{EXAMPLE} 2025-05-10 now")
  end

  def test_bad_plans
    assert_refused :plan, %w[weekly LEVEL]
  end

  def test_bad_numbers
    assert_refused :principal, %w[999 100000000001 -5000 +5000 5000.0 5_000 1e5 99999999999999999999999999999999999999999]
    assert_refused :rate, %w[10001 -1 -0 +12 1.5 x]
    assert_refused :months, %w[0 481 +3 4294967299]
  end

  def test_bad_dates
    assert_refused :start, %w[2025-02-29 2100-02-29 2025-04-31 2025-13-01 2025-00-10 2025-01-00 1999-12-31 2200-01-01
                              2025-3-10 2025-03-1 2025-+3-10 20250310 2025/03/10 2025-03-10- 2025-03-100 202é-03-1]
  end

  def test_bad_payoff_dates
    assert_equal ["ERR on"] * 4, ask(*%w[2025-03-30 2025-04-31 2200-01-01 today].map { "PAYOFF #{EXAMPLE} #{_1}" })
  end

  def test_the_leftmost_bad_argument_is_named
    assert_equal ["ERR plan", "ERR principal", "ERR rate", "ERR months", "ERR start"],
                 ask("PAYOFF x x x x x x", "PAYOFF level 1 x x x x", "PAYOFF level 1000 10001 x x x",
                     "PAYOFF level 1000 0 0 x x", "PAYOFF level 1000 0 1 1999-01-01 x")
  end

  def test_spaces_blank_lines_and_carrying_on_after_an_error
    assert_equal ["ERR command", "PAYOFF 66997 223"], ask("", "STOP", "   ", "  PAYOFF   #{EXAMPLE}  2025-05-10 ")
    assert_empty ask
  end

  def test_each_answer_comes_before_the_input_ends
    with_engine do |input, output|
      input.puts "PAYOFF #{EXAMPLE} 2025-05-10"
      assert_equal "PAYOFF 66997 223\n", output.gets
      input.puts "STOP"
      assert_equal "ERR command\n", output.gets
      input.puts "SCHEDULE #{EXAMPLE}"
      assert_equal "END 102007 2007\n", Array.new(4) { output.gets }.last
    end
  end

  private

  def with_engine
    Open3.popen2(ENGINE) do |input, output, process|
      Timeout.timeout(DEADLINE) { yield input, output, process }
    rescue Timeout::Error
      flunk "the engine gave no answer within #{DEADLINE} seconds"
    ensure
      stop(process)
    end
  end

  def stop(process)
    Process.kill("KILL", process.pid) if process.alive?
  rescue Errno::ESRCH
    nil
  end

  def ask(*requests)
    with_engine do |input, output, process|
      input.write(requests.map { "#{_1}\n" }.join)
      input.close
      lines = output.readlines(chomp: true)
      assert process.value.success?, "the engine ended with #{process.value} on #{requests.first(20)}"
      lines
    end
  end

  def column(index, terms)
    ask("SCHEDULE #{terms}").grep(/\AROW /).map { _1.split[index] }
  end

  def due_dates(start, months)
    column(2, "linear 120000 600 #{months} #{start}")
  end

  def assert_schedule(*terms)
    request = "SCHEDULE #{terms.join(" ")}"
    expected = Rules.schedule(*terms)
    actual = ask(request)
    expected.zip(actual) { |want, got| assert_equal want, got, request }
    assert_equal expected.size, actual.size, request
  end

  def assert_refused(argument, values)
    values.each do |value|
      terms = TERMS.merge(argument => value).values.join(" ")
      assert_equal ["ERR #{argument}"] * 2, ask("SCHEDULE #{terms}", "PAYOFF #{terms} 2025-05-10"), terms
    end
  end
end
