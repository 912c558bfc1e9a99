module Admissions
  # The office's days, and the school year that they fall in.
  class Calendar
    YEAR_GROUPS = (0..6)
    STARTING_AGE = 4

    attr_reader :today

    def initialize(today, holidays)
      @today = today
      @holidays = holidays.flat_map { |holiday| Array(holiday) }.to_set
      @intake_year = today.month >= 9 ? today.year : today.year - 1
    end

    def next_day
      @today += 1
    end

    def office_day?(date)
      !(date.saturday? || date.sunday? || @holidays.include?(date))
    end

    def office_days_ahead(count)
      (@today.next_day..).lazy.select { |date| office_day?(date) }.first(count).last
    end

    # A child starts in year 0 in the September after their fourth birthday.
    def year_group(born_on)
      age = @intake_year - born_on.year - (born_on.month >= 9 ? 1 : 0)
      year = age - STARTING_AGE
      raise Refused, "a child born on #{born_on} is not of primary age" unless YEAR_GROUPS.cover?(year)

      year
    end
  end
end
