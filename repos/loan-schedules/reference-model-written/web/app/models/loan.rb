class Loan < ActiveRecord::Base
  class Overpayment < StandardError; end

  class Payment < ActiveRecord::Base
    self.table_name = "payments"
  end

  # SQLite takes one writer at a time, so the server's threads queue here instead of failing as busy.
  WRITE_LOCK = Mutex.new

  def self.store!(fields)
    WRITE_LOCK.synchronize { create!(fields) }
  end

  # The engine's arguments, in its order.
  def terms
    [plan, principal_cents, rate_bp, months, start_date]
  end

  def outstanding_cents
    total_cents - paid_cents
  end

  def status
    outstanding_cents.zero? ? "settled" : "active"
  end

  # The stored rows, each with its share of the money received.
  def instalments
    left = paid_cents
    schedule.map do |row|
      share = [left, row["payment_cents"]].min
      left -= share
      row.merge("paid_cents" => share)
    end
  end

  # `on` is a YYYY-MM-DD string, and such strings sort as dates do.
  def arrears_cents(on)
    schedule.select { |row| row["due_date"] <= on }.sum { |row| row["payment_cents"] } - paid_cents
  end

  def pay!(amount)
    WRITE_LOCK.synchronize do
      Loan.transaction do
        reload
        raise Overpayment if amount > outstanding_cents

        Payment.create!(loan_id: id, amount_cents: amount)
        update!(paid_cents: paid_cents + amount)
      end
    end
  end
end
