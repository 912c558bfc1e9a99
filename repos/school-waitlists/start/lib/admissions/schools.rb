module Admissions
  School = Data.define(:code, :name, :site, :catchment)

  # One year group at one school, which is given by its code.
  SchoolClass = Data.define(:school, :year)

  class Schools
    def initialize
      @schools = {}
      @places = {}
    end

    # Places are by year group, as in { 0 => 30, 1 => 30 }.
    def add(code, name:, site:, catchment:, places:)
      raise Refused, "school #{code} exists" if @schools.key?(code)

      places.each { |year, number| check_places(year, number) }
      @schools[code] = School.new(code, name, Point.from(site), Catchment.new(catchment))
      places.each { |year, number| @places[SchoolClass.new(code, year)] = number }
      code
    end

    def fetch(code)
      @schools.fetch(code) { raise NotFound, "no school #{code}" }
    end

    def class_at(code, year)
      klass = SchoolClass.new(fetch(code).code, year)
      raise NotFound, "#{code} has no year #{year}" unless @places.key?(klass)

      klass
    end

    def classes
      @places.keys
    end

    def places(klass)
      @places.fetch(klass)
    end

    def resize(klass, number)
      check_places(klass.year, number)
      @places[klass] = number
    end

    private

    def check_places(year, number)
      raise Refused, "there is no year #{year}" unless Calendar::YEAR_GROUPS.cover?(year)
      raise Refused, "places must be a whole number, 0 or more" unless number.is_a?(Integer) && number >= 0
    end
  end
end
