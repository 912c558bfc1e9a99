module Claims
  # The policies and claims on file.
  class Register
    def initialize
      @policies = {}
      @claims = {}
    end

    def add_policy(policy)
      raise Refused, "policy #{policy.number} exists" if @policies.key?(policy.number)

      @policies[policy.number] = policy
    end

    def open_claim(policy_number, incident_on:, handler:, on:)
      policy = policy(policy_number)
      raise Refused, "the policy was not in force" unless policy.in_force?(incident_on)
      raise Refused, "the incident is in the future" if incident_on > on

      id = format("CL-%04d", @claims.size + 1)
      @claims[id] = Claim.new(id: id, policy: policy, incident_on: incident_on, handler: handler, on: on)
    end

    def policy(number)
      @policies.fetch(number) { raise NotFound, "no policy #{number}" }
    end

    def claim(id)
      @claims.fetch(id) { raise NotFound, "no claim #{id}" }
    end

    def claims
      @claims.values
    end
  end
end
