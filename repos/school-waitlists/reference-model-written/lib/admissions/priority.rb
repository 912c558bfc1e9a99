module Admissions
  # The council's oversubscription criteria.
  class Priority
    BANDS = %i[in_care sibling catchment other].freeze

    def initialize(schools, roll)
      @schools = schools
      @roll = roll
    end

    def band(child, klass)
      return :in_care if child.in_care
      return :sibling if child.siblings.any? { |sibling| @roll.at_school?(sibling, klass.school) }

      @schools.fetch(klass.school).catchment.include?(child.home) ? :catchment : :other
    end

    def sort(applications, klass)
      site = @schools.fetch(klass.school).site
      applications.sort_by do |application|
        child = application.child
        [BANDS.index(band(child, klass)), child.home.squared_distance(site), application.number]
      end
    end
  end
end
