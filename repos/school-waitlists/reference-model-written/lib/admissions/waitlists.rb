module Admissions
  # Ranking needs a catchment test for every applicant, and the portal asks for it on every page, so it is kept.
  class Waitlists
    def initialize(applications:, families:, roll:, priority:, choices:)
      @applications = applications
      @priority = priority
      @choices = choices
      @rankings = {}
      applications.on_filing { |application| application.classes.each { |klass| @rankings.delete(klass) } }
      families.on_move { |family| forget_years(family.children.map(&:year)) }
      roll.on_change { |klass| forget_school(klass.school) }
    end

    # The applications that are waiting for this class, in order.
    def for(klass)
      ranking(klass).select { |application| @choices.waiting?(application, klass) }
    end

    # From 1; nil when the child is not on the list.
    def position(application, klass)
      self.for(klass).index(application)&.succ
    end

    private

    def ranking(klass)
      @rankings[klass] ||= @priority.sort(@applications.naming(klass), klass)
    end

    def forget_school(code)
      @rankings.delete_if { |klass, _| klass.school == code }
    end

    def forget_years(years)
      @rankings.delete_if { |klass, _| years.include?(klass.year) }
    end
  end
end
