module Admissions
  # The overnight job.
  class Deadlines
    def initialize(calendar:, offers:, allocator:, letters:)
      @calendar = calendar
      @offers = offers
      @allocator = allocator
      @letters = letters
    end

    def advance_to(date)
      raise Refused, "#{date} is in the past" if date < @calendar.today

      begin_day while @calendar.today < date
      date
    end

    # The children whose families should be telephoned today, as the next office day is their last.
    def to_chase
      last_call = @calendar.office_days_ahead(1)
      @offers.select { |offer| offer.open? && offer.deadline == last_call }.map { |offer| offer.child.id }.sort
    end

    private

    def begin_day
      @calendar.next_day
      overdue = @offers.overdue
      overdue.each do |offer|
        offer.finish(:lapsed)
        @letters.write(:lapsed, offer)
      end
      # They lapse together, so one round follows them all.
      @allocator.fill(overdue.flat_map { |offer| offer.application.classes })
    end
  end
end
