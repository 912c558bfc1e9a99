class LoansController < ActionController::API
  rescue_from(ActiveRecord::RecordNotFound) { refuse 404, "not_found" }
  rescue_from(ActiveRecord::RecordNotUnique) { refuse 409, "duplicate" }
  rescue_from(LoanEngine::BadField) { |error| refuse 422, error.message }
  rescue_from LoanEngine::Unavailable do |error|
    logger.error(error.message)
    refuse 503, "engine_unavailable"
  end

  def create
    reference = params[:reference]
    return refuse 422, "reference" unless reference.is_a?(String) && reference.match?(Loan::REFERENCE)

    terms = LoanEngine::TERMS.index_with { |field| params[field] }
    figures = LoanEngine.schedule(terms)
    render json: Loan.create!(reference:, **terms, **figures), status: 201
  end

  def show
    render json: find_loan
  end

  def pay
    loan = find_loan
    amount = params[:amount_cents]
    return refuse 422, "amount_cents" unless amount.is_a?(Integer) && amount.positive?
    return refuse 422, "overpayment" unless loan.pay(amount)

    render json: loan, status: 201
  end

  def payoff
    render json: find_loan.payoff(params[:on])
  end

  private

  def find_loan
    Loan.find_by!(reference: params[:reference])
  end

  def refuse(status, code)
    render json: { error: code }, status:
  end
end
