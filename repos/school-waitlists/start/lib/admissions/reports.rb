module Admissions
  # Read-only views for head teachers and the council.
  class Reports
    Occupancy = Data.define(:school, :year, :places, :pupils, :offers, :waiting)
    TakeUp = Data.define(:made, :accepted, :fell_through)

    def initialize(calendar:, schools:, roll:, applications:, offers:, waitlists:, priority:)
      @calendar = calendar
      @schools = schools
      @roll = roll
      @applications = applications
      @offers = offers
      @waitlists = waitlists
      @priority = priority
    end

    def occupancy
      @schools.classes.sort_by { |klass| [klass.school, klass.year] }.map do |klass|
        Occupancy.new(school: klass.school, year: klass.year, places: @schools.places(klass), pupils: @roll.size(klass),
                      offers: @offers.open_in(klass).size, waiting: @waitlists.for(klass).size)
      end
    end

    # An offer has fallen through if it ended in any way but acceptance: the school held a desk for nothing.
    def take_up(code)
      made = @offers.select { |offer| offer.klass.school == code }
      TakeUp.new(made: made.size, accepted: made.count(&:accepted?), fell_through: made.count(&:fell_through?))
    end

    # Days waited by each applicant who has neither a school nor an offer, the longest first.
    def out_of_school
      unplaced = @applications.live.reject { |one| @roll.class_of(one.child) || @offers.open_for(one) }
      unplaced.to_h { |one| [one.child.id, (@calendar.today - one.filed_on).to_i] }
    end

    # A waiting list as the appeals panel sees it.
    def panel_sheet(code, year)
      klass = @schools.class_at(code, year)
      school = @schools.fetch(code)
      rows = @waitlists.for(klass).map.with_index(1) do |application, position|
        child = application.child
        band = @priority.band(child, klass).to_s.tr("_", " ")
        format("%3d  %-12s %-10s %6d m", position, child.id, band, child.home.metres_to(school.site))
      end
      ["#{school.name}, year #{year}, on #{@calendar.today}", *(rows.empty? ? ["Nobody is waiting."] : rows)].join("\n")
    end
  end
end
