module Admissions
  Letter = Data.define(:date, :child, :kind, :school, :text)

  # Letters wait here until the print room collects them.
  class Letters
    WORDING = {
      offer: "We can offer %<child>s a place in %<year>s at %<school>s. Please reply by %<deadline>s.",
      confirmed: "%<child>s now has a place in %<year>s at %<school>s. The school will be in touch about a first day.",
      replaced: "The offer of a place for %<child>s at %<school>s has given way to one from a school that you prefer.",
      lapsed: "We had no reply by %<deadline>s, so the offer of a place for %<child>s at %<school>s has lapsed."
    }.freeze

    def initialize(calendar, schools)
      @calendar = calendar
      @schools = schools
      @tray = []
    end

    def write(kind, offer)
      @tray << Letter.new(date: @calendar.today, child: offer.child.id, kind: kind, school: offer.klass.school,
                          text: format(WORDING.fetch(kind), **fields(offer)))
    end

    def collect
      @tray.slice!(0..)
    end

    private

    def fields(offer)
      {
        child: offer.child.id,
        school: @schools.fetch(offer.klass.school).name,
        year: offer.klass.year.zero? ? "Reception" : "Year #{offer.klass.year}",
        deadline: offer.deadline.strftime("%A %-d %B")
      }
    end
  end
end
