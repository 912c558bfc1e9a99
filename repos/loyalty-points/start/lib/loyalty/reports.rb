module Loyalty
  # Read-only views for Finance and Marketing.
  class Reports
    REMINDER_DAYS = 30
    REMINDER_MINIMUM = 100

    def initialize(clock:, members:, journal:, expiry:)
      @clock = clock
      @members = members
      @journal = journal
      @expiry = expiry
    end

    # The cents that members could spend today.
    def liability
      @members.sum { |member| member.wallet.balance }
    end

    def debtors
      @members.select { |member| member.wallet.debt.positive? }
              .sort_by { |member| [-member.wallet.debt, member.id] }
              .to_h { |member| [member.id, member.wallet.debt] }
    end

    # All the points that have ever lapsed, by the source of their lot.
    def breakage
      lots = @members.flat_map { |member| member.wallet.lots }.select { |lot| lot.lapsed.positive? }
      lots.group_by(&:source).transform_values { |group| group.sum(&:lapsed) }
    end

    def movements(dates)
      @journal.between(dates).group_by(&:kind).transform_values { |group| group.sum(&:points) }
    end

    # Who should be told that points are about to lapse, and how many.
    def reminders
      @expiry.at_risk(@clock.today + REMINDER_DAYS).select { |_, points| points >= REMINDER_MINIMUM }
    end
  end
end
