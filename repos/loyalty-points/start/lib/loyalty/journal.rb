module Loyalty
  # An append-only record of movements in points.
  class Journal
    SIGNS = {
      earned: 1, granted: 1, received: 1, returned: 1,
      spent: -1, given: -1, reclaimed: -1, lapsed: -1
    }.freeze

    Entry = Data.define(:member_id, :date, :kind, :points, :reference)

    def initialize
      @entries = Hash.new { |all, member_id| all[member_id] = [] }
    end

    # The points are given without a sign. A movement of none is not recorded.
    def record(member_id, date, kind, points, reference)
      return if points.zero?

      @entries[member_id] << Entry.new(member_id, date, kind, points * SIGNS.fetch(kind), reference)
    end

    def for_member(member_id)
      @entries.fetch(member_id, []).dup
    end

    def between(dates)
      @entries.values.flatten.select { |entry| dates.cover?(entry.date) }
    end
  end
end
