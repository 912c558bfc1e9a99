require "json"

class LoansController < ActionController::API
  REFERENCE = /\A[A-Z0-9-]{1,20}\z/
  # Exactly one word of an engine request: printable ASCII with no whitespace.
  WORD = /\A[!-~]+\z/
  TERMS = %w[plan principal_cents rate_bp months start_date].freeze
  FIELDS = ["reference", *TERMS].freeze

  wrap_parameters false

  before_action :load_loan, except: :create
  before_action :load_payload, only: %i[create pay]

  rescue_from LoanEngine::Rejected do |error|
    refuse(422, error.field)
  end

  rescue_from LoanEngine::Unavailable do |error|
    Rails.logger.error("loan engine unavailable: #{error.message}")
    refuse(503, "engine_unavailable")
  end

  def create
    bad = FIELDS.find { |field| !well_formed?(field, @payload[field]) }
    return refuse(422, bad) if bad

    answer = LoanEngine.schedule(@payload.values_at(*TERMS))
    loan = Loan.store!(@payload.slice(*FIELDS).symbolize_keys.merge(answer))
    render json: present_loan(loan), status: 201
  rescue ActiveRecord::RecordNotUnique
    refuse(409, "duplicate")
  end

  def show
    render json: present_loan(@loan)
  end

  def pay
    amount = @payload["amount_cents"]
    return refuse(422, "amount_cents") unless amount.is_a?(Integer) && amount.positive?

    @loan.pay!(amount)
    render json: present_loan(@loan), status: 201
  rescue Loan::Overpayment
    refuse(422, "overpayment")
  end

  def payoff
    on = request.query_parameters["on"]
    return refuse(422, "on") unless text_like?(WORD, on)

    balance, accrued = LoanEngine.payoff(@loan.terms, on)
    arrears = @loan.arrears_cents(on)
    render json: {
      balance_cents: balance,
      accrued_cents: accrued,
      arrears_cents: arrears,
      payoff_cents: [balance + accrued + arrears, 0].max
    }
  end

  private

  def load_loan
    reference = request.path_parameters[:reference]
    @loan = text_like?(REFERENCE, reference) ? Loan.find_by(reference: reference) : nil
    refuse(404, "not_found") unless @loan
  end

  # Read from the body alone, so that the query string cannot stand in for a field.
  def load_payload
    parsed = JSON.parse(request.raw_post.to_s)
    @payload = parsed.is_a?(Hash) ? parsed : {}
  rescue JSON::ParserError, EncodingError
    refuse(400, "invalid_json")
  end

  # Checks the form of a value. The limits are the engine's to check.
  def well_formed?(field, value)
    case field
    when "reference" then text_like?(REFERENCE, value)
    when "plan", "start_date" then text_like?(WORD, value)
    else value.is_a?(Integer)
    end
  end

  def text_like?(pattern, value)
    value.is_a?(String) && value.valid_encoding? && pattern.match?(value)
  end

  def present_loan(loan)
    loan.attributes.slice(*FIELDS, "total_cents", "interest_cents", "paid_cents").merge(
      "outstanding_cents" => loan.outstanding_cents,
      "status" => loan.status,
      "instalments" => loan.instalments
    )
  end

  def refuse(http_status, code)
    render json: { error: code }, status: http_status
  end
end
