module Claims
  # The transitions of a claim, and what goes with each.
  class Workflow
    OPEN = %i[submitted in_review awaiting_documents awaiting_signoff approved].freeze
    SIGNOFF_ABOVE = 500_000

    def initialize(ledger)
      @ledger = ledger
      @machine = StateMachine.new
      define_review
      define_approval
      define_closing
      define_supervision
      define_payment
    end

    def fire(claim, event, **details)
      @machine.fire(claim, event, details)
    end

    private

    def define_review
      @machine.event(:review, from: :submitted, to: :in_review)
      @machine.event(:request_documents, from: :in_review, to: :awaiting_documents)
      @machine.event(:receive_documents, from: :awaiting_documents, to: :in_review)
      @machine.event(:lapse, from: :awaiting_documents, to: :lapsed)
    end

    # Only these two events reserve cover. A claim that reaches approved any other way still has its reservation.
    def define_approval
      @machine.event(:approve, from: :in_review, to: method(:approval_state)) do |claim, details, target|
        payable = claim.policy.payable_for(details.fetch(:loss))
        @ledger.reserve(claim, payable) if target == :approved
        claim.payable = payable
      end
      @machine.event(:sign_off, from: :awaiting_signoff, to: :approved, guard: method(:sign_off_objection)) do |claim|
        @ledger.reserve(claim, claim.payable)
      end
    end

    def define_closing
      @machine.event(:reject, from: %i[in_review awaiting_signoff on_hold], to: :rejected)
      @machine.event(:appeal, from: :rejected, to: :in_review, guard: method(:appeal_objection))
      @machine.event(:withdraw, from: OPEN, to: :withdrawn)
      @machine.on_enter(:rejected, :withdrawn) do |claim|
        @ledger.free(claim)
        claim.payable = nil
      end
    end

    def define_supervision
      @machine.event(:hold, from: OPEN, to: :on_hold)
      @machine.event(:release, from: :on_hold, to: ->(claim, _) { claim.state_before_hold })
      @machine.event(:reassign, from: OPEN + %i[on_hold paying], to: ->(claim, _) { claim.state }) do |claim, details|
        claim.handler = details.fetch(:handler)
      end
    end

    def define_payment
      @machine.event(:pay, from: :approved, to: :paying)
      @machine.event(:payment_settled, from: :paying, to: :paid)
      @machine.event(:payment_returned, from: :paying, to: :approved)
    end

    def approval_state(claim, details)
      claim.policy.payable_for(details.fetch(:loss)) > SIGNOFF_ABOVE ? :awaiting_signoff : :approved
    end

    def sign_off_objection(claim, details)
      "handlers cannot sign off their own claims" if details.fetch(:by) == claim.handler
    end

    def appeal_objection(claim, details)
      return "the claim has been appealed before" if claim.latest(:appeal)

      "the time for an appeal has passed" unless Deadlines.appeal_in_time?(claim, details.fetch(:on))
    end
  end
end
