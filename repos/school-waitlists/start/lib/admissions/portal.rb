module Admissions
  # `school` and `offer` are school codes or nil. `waiting` is the position on each list, the favourite school first.
  Status = Data.define(:school, :offer, :reply_by, :waiting)

  # What parents see.
  class Portal
    def initialize(roll:, applications:, offers:, choices:, waitlists:)
      @roll = roll
      @applications = applications
      @offers = offers
      @choices = choices
      @waitlists = waitlists
    end

    def status(child)
      application = @applications.live_for(child)
      offer = @offers.open_for(application)
      Status.new(
        school: @roll.class_of(child)&.school,
        offer: offer&.klass&.school,
        reply_by: offer&.deadline,
        waiting: application ? positions(application) : {}
      )
    end

    # The offers of the live application, oldest first, as pairs of a school and a state.
    def offers(child)
      @offers.history(@applications.live_for(child)).map { |offer| [offer.klass.school, offer.state] }
    end

    private

    def positions(application)
      @choices.outstanding(application).to_h { |klass| [klass.school, @waitlists.position(application, klass)] }
    end
  end
end
