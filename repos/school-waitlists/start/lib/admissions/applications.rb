module Admissions
  class Application
    attr_reader :number, :child, :classes, :filed_on

    def initialize(number, child, classes, filed_on)
      @number = number
      @child = child
      @classes = classes.freeze
      @filed_on = filed_on
      @live = true
    end

    def live?
      @live
    end

    def close
      @live = false
    end

    # 0 for the favourite. Any class that is not named, and nil, come last.
    def rank(klass)
      classes.index(klass) || classes.size
    end

    def prefers?(klass, other)
      rank(klass) < rank(other)
    end
  end

  class Applications
    MOST_CHOICES = 4

    def initialize(calendar, schools)
      @calendar = calendar
      @schools = schools
      @applications = []
      @listeners = []
    end

    def on_filing(&listener)
      @listeners << listener
    end

    def file(child, codes)
      raise Refused, "#{child.id} has a live application" if live_for(child)
      raise Refused, "name one to #{MOST_CHOICES} schools" unless codes.size.between?(1, MOST_CHOICES)
      raise Refused, "a school is named twice" if codes.uniq.size < codes.size

      classes = codes.map { |code| @schools.class_at(code, child.year) }
      application = Application.new(@applications.size + 1, child, classes, @calendar.today)
      @applications << application
      @listeners.each { |listener| listener.call(application) }
      application
    end

    def live
      @applications.select(&:live?)
    end

    def live_for(child)
      live.find { |application| application.child == child }
    end

    def naming(klass)
      live.select { |application| application.classes.include?(klass) }
    end
  end
end
