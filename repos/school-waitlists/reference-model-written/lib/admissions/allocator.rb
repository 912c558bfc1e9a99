module Admissions
  # Runs a round.
  class Allocator
    def initialize(schools:, roll:, offers:, waitlists:, letters:)
      @schools = schools
      @roll = roll
      @offers = offers
      @waitlists = waitlists
      @letters = letters
    end

    # Starts from the classes that have gained a free place or a waiting child.
    def fill(classes)
      picks = {}
      queue = classes.compact.uniq
      # A class leaves the queue when its turn comes, so it can join again if another of its places is given up.
      while (klass = queue.shift)
        candidates(klass, picks).first(free_places(klass, picks)).each do |application|
          given_up = picks[application] || @offers.open_for(application)&.klass
          picks[application] = klass
          queue << given_up if given_up && !queue.include?(given_up)
        end
      end
      picks.each { |application, picked| make_offer(application, picked) }
    end

    def free_places(klass, picks = {})
      offered = @offers.open_in(klass).count { |offer| !picks.key?(offer.application) }
      [@schools.places(klass) - @roll.size(klass) - offered - picks.values.count(klass), 0].max
    end

    private

    def candidates(klass, picks)
      @waitlists.for(klass).select { |application| application.prefers?(klass, picks[application]) }
    end

    def make_offer(application, klass)
      if (earlier = @offers.open_for(application))
        earlier.finish(:replaced)
        @letters.write(:replaced, earlier)
      end
      @letters.write(:offer, @offers.make(application, klass))
    end
  end
end
