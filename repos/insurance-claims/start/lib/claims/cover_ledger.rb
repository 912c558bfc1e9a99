module Claims
  # An append-only record of movements in cover.
  class CoverLedger
    Movement = Data.define(:policy_number, :claim_id, :reserved, :paid)
    Cover = Data.define(:reserved, :paid, :available)

    def initialize
      @movements = []
    end

    def reserve(claim, amount)
      available = cover(claim.policy).available
      raise CoverExhausted, "only #{available} of cover is left" if amount > available

      record(claim, reserved: amount)
    end

    def free(claim)
      amount = reserved_for(claim)
      record(claim, reserved: -amount) unless amount.zero?
    end

    def settle(claim, amount)
      record(claim, reserved: -amount, paid: amount)
    end

    def cover(policy)
      movements = @movements.select { |movement| movement.policy_number == policy.number }
      reserved = movements.sum(&:reserved)
      paid = movements.sum(&:paid)
      Cover.new(reserved: reserved, paid: paid, available: policy.limit - reserved - paid)
    end

    private

    def reserved_for(claim)
      @movements.select { |movement| movement.claim_id == claim.id }.sum(&:reserved)
    end

    def record(claim, reserved:, paid: 0)
      @movements << Movement.new(claim.policy.number, claim.id, reserved, paid)
    end
  end
end
