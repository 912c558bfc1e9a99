module Loyalty
  Member = Data.define(:id, :household, :joined_on, :wallet) do
    def lives_with?(other)
      !household.nil? && household == other.household
    end
  end

  class Members
    include Enumerable

    HOUSEHOLD_LIMIT = 5

    def initialize(clock:, journal:, expiry:)
      @clock = clock
      @journal = journal
      @expiry = expiry
      @members = {}
    end

    def enrol(id, household)
      raise Refused, "#{id} is a member already" if @members.key?(id)
      raise Refused, "household #{household} is full" if household && in_household(household).size >= HOUSEHOLD_LIMIT

      wallet = Wallet.new(id, clock: @clock, journal: @journal, expiry: @expiry)
      @members[id] = Member.new(id: id, household: household, joined_on: @clock.today, wallet: wallet)
    end

    def fetch(id)
      @members.fetch(id) { raise NotFound, "no member #{id}" }
    end

    def each(&)
      @members.each_value(&)
    end

    private

    def in_household(household)
      select { |member| member.household == household }
    end
  end
end
