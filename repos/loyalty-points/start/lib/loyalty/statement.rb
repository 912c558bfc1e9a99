module Loyalty
  # A member's movements over a range of days. Opening and closing figures are negative while points are owed.
  class Statement
    LABELS = {
      earned: "Earned", granted: "With our compliments", received: "Gift received", returned: "Returned to you",
      spent: "Spent", given: "Gift sent", reclaimed: "Taken back", lapsed: "Lapsed"
    }.freeze

    attr_reader :opening, :entries

    def initialize(member_id, history, dates)
      @member_id = member_id
      @dates = dates
      @opening = history.select { |entry| entry.date < dates.first }.sum(&:points)
      @entries = history.select { |entry| dates.cover?(entry.date) }
    end

    def closing
      opening + entries.sum(&:points)
    end

    # Signed points by kind of movement.
    def totals
      entries.group_by(&:kind).transform_values { |group| group.sum(&:points) }
    end

    def to_s
      rows = [row(@dates.first, "Brought forward", opening)]
      rows += entries.map { |entry| row(entry.date, "#{LABELS.fetch(entry.kind)} (#{entry.reference})", entry.points) }
      rows << row(@dates.max, closing.negative? ? "You owe" : "Carried forward", closing.abs)
      ["Points statement for #{@member_id}", *rows].join("\n")
    end

    private

    def row(date, text, points)
      format("%s  %-36s %8s", date.iso8601, text, points.to_s.gsub(/(\d)(?=(\d{3})+\z)/, '\1,'))
    end
  end
end
