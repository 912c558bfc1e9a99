module Claims
  class Desk
    attr_reader :reports

    def initialize
      @register = Register.new
      @ledger = CoverLedger.new
      @workflow = Workflow.new(@ledger)
      @payouts = Payouts.new(@workflow, @ledger)
      @reports = Reports.new(@register)
    end

    def add_policy(number, term:, limit:, excess:)
      @register.add_policy(Policy.new(number: number, term: term, limit: limit, excess: excess))
    end

    # Returns the id of the new claim.
    def submit(policy_number, incident_on:, handler:, on:)
      @register.open_claim(policy_number, incident_on: incident_on, handler: handler, on: on).id
    end

    %i[review request_documents receive_documents hold release reject appeal withdraw].each do |event|
      define_method(event) { |id, on:| @workflow.fire(claim(id), event, on: on) }
    end

    def approve(id, loss:, on:)
      @workflow.fire(claim(id), :approve, loss: loss, on: on)
    end

    def sign_off(id, by:, on:)
      @workflow.fire(claim(id), :sign_off, by: by, on: on)
    end

    def reassign(id, handler:, on:)
      @workflow.fire(claim(id), :reassign, handler: handler, on: on)
    end

    def pay(id, on:)
      @payouts.pay(claim(id), on: on)
    end

    def bank_notice(reference, outcome, on:)
      @payouts.notice(reference, outcome, on: on)
    end

    # Returns the ids of the claims that lapsed.
    def sweep(on:)
      overdue = @register.claims.select { |claim| Deadlines.documents_overdue?(claim, on) }
      overdue.each { |claim| @workflow.fire(claim, :lapse, on: on) }.map(&:id)
    end

    def claim(id)
      @register.claim(id)
    end

    def payments(id)
      @payouts.for_claim(claim(id))
    end

    def cover(policy_number)
      @ledger.cover(@register.policy(policy_number))
    end
  end
end
