module Claims
  # Read-only views for team leads.
  class Reports
    FINISHED = %i[paid rejected withdrawn lapsed].freeze

    def initialize(register)
      @register = register
    end

    def workload
      unfinished.map(&:handler).tally
    end

    def ready_to_pay
      @register.claims.select { |claim| claim.state == :approved }.map(&:id)
    end

    def idle(today, days:)
      unfinished.select { |claim| today - claim.updated_on >= days }
                .sort_by { |claim| [claim.updated_on, claim.id] }
                .map(&:id)
    end

    private

    def unfinished
      @register.claims.reject { |claim| FINISHED.include?(claim.state) }
    end
  end
end
