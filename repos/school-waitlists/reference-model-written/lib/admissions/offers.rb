module Admissions
  class Offer
    ENDINGS = %i[accepted declined lapsed replaced withdrawn].freeze

    attr_reader :application, :klass, :made_on, :deadline, :state

    def initialize(application, klass, made_on, deadline)
      @application = application
      @klass = klass
      @made_on = made_on
      @deadline = deadline
      @state = :open
    end

    def child = application.child
    def open? = state == :open
    def accepted? = state == :accepted
    def fell_through? = !open? && !accepted?
    def turned_down? = %i[declined lapsed].include?(state)

    def finish(ending)
      raise ArgumentError, "unknown ending #{ending}" unless ENDINGS.include?(ending)
      raise Refused, "the offer is already #{state}" unless open?

      @state = ending
    end
  end

  # Every offer ever made, oldest first.
  class Offers
    include Enumerable

    REPLY_DAYS = 5

    def initialize(calendar)
      @calendar = calendar
      @offers = []
      @by_application = Hash.new { |all, application| all[application] = [] }
    end

    def make(application, klass)
      offer = Offer.new(application, klass, @calendar.today, @calendar.office_days_ahead(REPLY_DAYS))
      @offers << offer
      @by_application[application] << offer
      offer
    end

    def each(&)
      @offers.each(&)
    end

    def history(application)
      @by_application.fetch(application, [])
    end

    def open_for(application)
      history(application).find(&:open?)
    end

    def open_in(klass)
      select { |offer| offer.open? && offer.klass == klass }
    end

    def overdue
      select { |offer| offer.open? && offer.deadline < @calendar.today }
    end
  end
end
