require "open3"

# Talks to the Rust engine. `terms` is [plan, principal, rate, months, start].
class LoanEngine
  class Unavailable < StandardError; end

  # The engine refused an argument. `field` is the API's name for it.
  class Rejected < StandardError
    attr_reader :field

    def initialize(field)
      @field = field
      super("the engine rejected #{field}")
    end
  end

  FIELDS = {
    "ERR plan" => "plan",
    "ERR principal" => "principal_cents",
    "ERR rate" => "rate_bp",
    "ERR months" => "months",
    "ERR start" => "start_date",
    "ERR on" => "on"
  }.freeze

  ROW_LINE = /\AROW (\d+) (\d{4}-\d\d-\d\d) (\d+) (\d+) (\d+) (\d+)\z/
  END_LINE = /\AEND (\d+) (\d+)\z/
  PAYOFF_LINE = /\APAYOFF (\d+) (\d+)\z/

  class << self
    def schedule(terms)
      *lines, last = ask("SCHEDULE", *terms)
      total, interest = captures(END_LINE, last).map(&:to_i)
      raise Unavailable, "no instalments" if lines.empty?

      rows = lines.each_with_index.map { |line, index| parse_row(line, index + 1) }
      { schedule: rows, total_cents: total, interest_cents: interest }
    end

    # Returns [balance, accrued].
    def payoff(terms, on)
      lines = ask("PAYOFF", *terms, on)
      raise Unavailable, "expected one line" unless lines.size == 1

      captures(PAYOFF_LINE, lines.first).map(&:to_i)
    end

    private

    def ask(*words)
      path = ENV.fetch("LOAN_ENGINE") { Rails.root.join("../engine/target/debug/loan-engine").to_s }
      # The [path, argv0] form never goes through a shell, whatever the path contains.
      output, status = Open3.capture2([path, path], stdin_data: "#{words.join(' ')}\n", binmode: true)
      raise Unavailable, status.to_s unless status.success?

      lines = output.force_encoding(Encoding::UTF_8).scrub.lines(chomp: true)
      raise Rejected.new(FIELDS[lines.first]) if FIELDS.key?(lines.first)

      lines
    rescue SystemCallError, IOError => e
      raise Unavailable, e.message
    end

    def parse_row(line, expected_number)
      number, due_date, payment, interest, principal, balance = captures(ROW_LINE, line)
      raise Unavailable, "instalment #{expected_number} is missing" unless number.to_i == expected_number

      {
        "number" => expected_number,
        "due_date" => due_date,
        "payment_cents" => payment.to_i,
        "interest_cents" => interest.to_i,
        "principal_cents" => principal.to_i,
        "balance_cents" => balance.to_i
      }
    end

    def captures(pattern, line)
      match = pattern.match(line.to_s)
      raise Unavailable, "unexpected answer #{line.inspect}" unless match

      match.captures
    end
  end
end
