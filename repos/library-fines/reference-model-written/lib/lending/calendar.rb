module Lending
  class Calendar
    # Weekdays are numbered as in Date#wday: Sunday is 0.
    def initialize(closed_weekdays: [], holidays: [])
      raise ArgumentError, "the branch never opens" if ((0..6).to_a - closed_weekdays).empty?

      @closed_weekdays = closed_weekdays
      @holidays = holidays
    end

    def open?(date)
      !@closed_weekdays.include?(date.wday) && !@holidays.include?(date)
    end

    def open_on_or_after(date)
      date += 1 until open?(date)
      date
    end

    # The open days after `earlier`, up to and including `date`.
    def open_days_since(earlier, date)
      ((earlier + 1)..date).count { |day| open?(day) }
    end
  end
end
