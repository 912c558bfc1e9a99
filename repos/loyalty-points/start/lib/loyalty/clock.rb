module Loyalty
  # The business day. It is moved by the overnight job, not by the wall clock.
  class Clock
    attr_reader :today

    def initialize(today)
      @today = today
    end

    def advance_to(date)
      raise Refused, "#{date} is in the past" if date < @today

      @today = date
    end

    def end_of_month(months_ahead)
      month = @today >> months_ahead
      Date.new(month.year, month.month, -1)
    end
  end
end
