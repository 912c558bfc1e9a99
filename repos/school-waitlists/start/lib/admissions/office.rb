module Admissions
  class Office
    attr_reader :reports

    # Holidays are dates, or ranges of them.
    def initialize(today, holidays: [])
      @calendar = calendar = Calendar.new(today, holidays)
      @schools = schools = Schools.new
      @families = Families.new(calendar)
      @roll = roll = Roll.new
      @letters = letters = Letters.new(calendar, schools)
      applications = Applications.new(calendar, schools)
      offers = Offers.new(calendar)
      priority = Priority.new(schools, roll)
      choices = Choices.new(roll, offers)
      @waitlists = waitlists = Waitlists.new(applications:, families: @families, roll:, priority:, choices:)
      @allocator = allocator = Allocator.new(schools:, roll:, offers:, waitlists:, letters:)
      @deadlines = Deadlines.new(calendar:, offers:, allocator:, letters:)
      @casework = Casework.new(schools:, roll:, applications:, offers:, allocator:, letters:)
      @transport = Transport.new(schools, roll, allocator)
      @portal = Portal.new(roll:, applications:, offers:, choices:, waitlists:)
      @reports = Reports.new(calendar:, schools:, roll:, applications:, offers:, waitlists:, priority:)
    end

    def today = @calendar.today
    def advance_to(date) = @deadlines.advance_to(date)
    def to_chase = @deadlines.to_chase

    def add_school(code, site:, places:, name: code, catchment: [])
      @schools.add(code, name:, site:, catchment:, places:)
    end

    def set_places(code, year, number)
      klass = @schools.class_at(code, year)
      @schools.resize(klass, number)
      @allocator.fill([klass])
      nil
    end

    def add_family(id, home:) = @families.add(id, home)

    def add_child(id, family:, born_on:, in_care: false)
      @families.add_child(id, family, born_on, in_care)
    end

    def move_house(family_id, home:)
      @families.move(family_id, home)
      nil
    end

    # Returns the application's number.
    def apply(child_id, codes) = @casework.apply(child(child_id), codes)
    def import(text) = Intake.new(self).import(text)

    def admit(child_id, code)
      @casework.admit(child(child_id), code)
      status(child_id)
    end

    %i[accept decline withdraw leave].each do |command|
      define_method(command) do |child_id|
        @casework.public_send(command, child(child_id))
        status(child_id)
      end
    end

    def status(child_id) = @portal.status(child(child_id))
    def offers(child_id) = @portal.offers(child(child_id))
    def free_travel?(child_id) = @transport.free_travel?(child(child_id))

    def waiting_list(code, year)
      @waitlists.for(@schools.class_at(code, year)).map { |application| application.child.id }
    end

    def pupils(code, year)
      @roll.pupils(@schools.class_at(code, year)).sort
    end

    # The letters written since the last call.
    def collect_letters = @letters.collect

    private

    def child(id) = @families.child(id)
  end
end
