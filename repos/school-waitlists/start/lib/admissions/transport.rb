module Admissions
  # Free travel is for pupils who live beyond walking distance of their school, unless they chose it over a nearer one
  # that has room. Children in care need only live beyond walking distance.
  class Transport
    WALKING_METRES = { (0..3) => 3200, (4..6) => 4800 }.freeze

    def initialize(schools, roll, allocator)
      @schools = schools
      @roll = roll
      @allocator = allocator
    end

    def free_travel?(child)
      klass = @roll.class_of(child)
      return false unless klass && metres(child, klass) > walking_limit(child)

      child.in_care || nearer_classes(child, klass).none? { |other| @allocator.free_places(other).positive? }
    end

    private

    def walking_limit(child)
      WALKING_METRES.find { |years, _| years.cover?(child.year) }.last
    end

    def metres(child, klass)
      child.home.metres_to(@schools.fetch(klass.school).site)
    end

    def nearer_classes(child, klass)
      @schools.classes.select { |other| other.year == child.year && metres(child, other) < metres(child, klass) }
    end
  end
end
