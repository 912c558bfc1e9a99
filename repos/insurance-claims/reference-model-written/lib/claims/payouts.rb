module Claims
  # Payments to customers, and the bank's notices about them.
  class Payouts
    Payment = Struct.new(:reference, :claim, :amount, :state, keyword_init: true)
    OUTCOMES = %i[settled returned].freeze

    def initialize(workflow, ledger)
      @workflow = workflow
      @ledger = ledger
      @payments = {}
    end

    def pay(claim, on:)
      @workflow.fire(claim, :pay, on: on)
      reference = format("PAY-%04d", @payments.size + 1)
      @payments[reference] = Payment.new(reference: reference, claim: claim, amount: claim.payable, state: :sent)
    end

    def notice(reference, outcome, on:)
      raise ArgumentError, "unknown outcome #{outcome}" unless OUTCOMES.include?(outcome)

      payment = @payments.fetch(reference) { raise NotFound, "no payment #{reference}" }
      return payment unless payment.state == :sent

      outcome == :settled ? settled(payment, on) : returned(payment, on)
      payment.state = outcome
      payment
    end

    def for_claim(claim)
      @payments.values.select { |payment| payment.claim.equal?(claim) }
    end

    private

    def settled(payment, on)
      @workflow.fire(payment.claim, :payment_settled, on: on)
      @ledger.settle(payment.claim, payment.amount)
    end

    # The amount stays reserved for the next payment.
    def returned(payment, on)
      @workflow.fire(payment.claim, :payment_returned, on: on)
    end
  end
end
