module Admissions
  # What a family is still hoping for.
  class Choices
    def initialize(roll, offers)
      @roll = roll
      @offers = offers
    end

    def waiting?(application, klass)
      return false unless application.live?
      return false if turned_down?(application, klass)

      held(application).all? { |other| application.prefers?(klass, other) }
    end

    # The favourite first.
    def outstanding(application)
      application.classes.select { |klass| waiting?(application, klass) }
    end

    private

    def held(application)
      [@roll.class_of(application.child), @offers.open_for(application)&.klass]
    end

    def turned_down?(application, klass)
      @offers.history(application).any? { |offer| offer.klass == klass && offer.turned_down? }
    end
  end
end
