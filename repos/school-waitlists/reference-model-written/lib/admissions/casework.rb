module Admissions
  # The changes that families and the office make for one child.
  class Casework
    def initialize(schools:, roll:, applications:, offers:, allocator:, letters:)
      @schools = schools
      @roll = roll
      @applications = applications
      @offers = offers
      @allocator = allocator
      @letters = letters
    end

    def apply(child, codes)
      application = @applications.file(child, codes)
      @allocator.fill(application.classes)
      application.number
    end

    # For pupils from before the system, and for upheld appeals. It needs no free place.
    def admit(child, code)
      klass = @schools.class_at(code, child.year)
      raise Refused, "#{child.id} must withdraw their application first" if @applications.live_for(child)

      @allocator.fill([@roll.enrol(child, klass)])
    end

    def accept(child)
      offer = open_offer(child)
      offer.finish(:accepted)
      left = @roll.enrol(child, offer.klass)
      @letters.write(:confirmed, offer)
      @allocator.fill([left])
    end

    def decline(child)
      offer = open_offer(child)
      offer.finish(:declined)
      @allocator.fill(offer.application.classes)
    end

    def withdraw(child)
      application = @applications.live_for(child) or raise Refused, "#{child.id} has no live application"
      @allocator.fill([close(application)])
    end

    def leave(child)
      application = @applications.live_for(child)
      raise Refused, "#{child.id} has neither a place nor an application" unless application || @roll.class_of(child)

      @allocator.fill([application && close(application), @roll.remove(child)])
    end

    private

    def open_offer(child)
      @offers.open_for(@applications.live_for(child)) or raise Refused, "#{child.id} has no open offer"
    end

    # Returns the class whose offer has ended, if any.
    def close(application)
      application.close
      offer = @offers.open_for(application)
      offer&.finish(:withdrawn)
      offer&.klass
    end
  end
end
