require "open3"

# The client of the engine's line protocol.
module LoanEngine
  class Unavailable < StandardError; end

  # The message is the name that the API gives to the bad field.
  class BadField < StandardError; end

  TERMS = %w[plan principal_cents rate_bp months start_date].freeze
  INTEGERS = %w[principal_cents rate_bp months].freeze
  FIELDS = %w[plan principal rate months start].zip(TERMS).to_h.merge("on" => "on").freeze
  ROW = /\AROW (\d+) (\S+) (\d+) (\d+) (\d+) (\d+)\z/

  class << self
    def schedule(terms)
      *rows, last = ask("SCHEDULE", *words(terms))
      total, interest = parse(/\AEND (\d+) (\d+)\z/, last).map(&:to_i)
      { schedule: rows.map { |line| row(line) }, total_cents: total, interest_cents: interest }
    end

    def payoff(terms, on)
      parse(/\APAYOFF (\d+) (\d+)\z/, ask("PAYOFF", *words(terms), word("on", on)).first).map(&:to_i)
    end

    private

    def words(terms)
      TERMS.map { |field| word(field, terms[field]) }
    end

    # Each value has to reach the engine as exactly one word. The engine checks the rest.
    def word(field, value)
      usable = INTEGERS.include?(field) ? value.is_a?(Integer) : value.is_a?(String) && value.match?(/\A[!-~]+\z/)
      usable ? value.to_s : raise(BadField, field)
    end

    def ask(*request)
      output, = Open3.capture2([executable, "loan-engine"], stdin_data: "#{request.join(" ")}\n")
      field = FIELDS[output[/\AERR (\w+)$/, 1]]
      field ? raise(BadField, field) : output.lines(chomp: true)
    rescue SystemCallError => error
      raise Unavailable, error.message
    end

    def executable
      ENV.fetch("LOAN_ENGINE") { Rails.root.join("../engine/target/debug/loan-engine").to_s }
    end

    def row(line)
      number, due_date, *amounts = parse(ROW, line)
      payment_cents, interest_cents, principal_cents, balance_cents = amounts.map(&:to_i)
      { number: number.to_i, due_date:, payment_cents:, interest_cents:, principal_cents:, balance_cents: }
    end

    def parse(pattern, line)
      pattern.match(line)&.captures or raise Unavailable, "unexpected answer from the engine: #{line.inspect}"
    end
  end
end
