class Loan < ActiveRecord::Base
  REFERENCE = /\A[A-Z0-9-]{1,20}\z/

  # Returns false, and records nothing, if the amount is more than is outstanding.
  def pay(amount_cents)
    with_lock { amount_cents <= outstanding_cents && update!(paid_cents: paid_cents + amount_cents) }
  end

  def outstanding_cents
    total_cents - paid_cents
  end

  def status
    outstanding_cents.zero? ? "settled" : "active"
  end

  def instalments
    unallocated = paid_cents
    schedule.map do |row|
      share = [unallocated, row["payment_cents"]].min
      unallocated -= share
      row.merge("paid_cents" => share)
    end
  end

  def payoff(on)
    balance, accrued = LoanEngine.payoff(terms, on)
    arrears = schedule.select { |row| row["due_date"] < on }.sum { |row| row["payment_cents"] } - paid_cents
    { balance_cents: balance, accrued_cents: accrued, arrears_cents: arrears,
      payoff_cents: [balance + accrued + arrears, 0].max }
  end

  def as_json(*)
    super(except: %i[id schedule], methods: %i[outstanding_cents status instalments])
  end

  private

  def terms
    slice(*LoanEngine::TERMS).merge("start_date" => start_date.iso8601)
  end
end
