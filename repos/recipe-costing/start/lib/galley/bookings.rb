module Galley
  # `portions` is the number of each recipe to serve, by code.
  Booking = Data.define(:name, :date, :portions)

  class Bookings
    def initialize(catalog)
      @catalog = catalog
      @bookings = {}
    end

    def draft(name, date, portions)
      raise Invalid, "nothing is to be served" if portions.empty?

      portions.each do |code, number|
        raise Invalid, "#{code} is not served in portions" unless @catalog.recipe(code).dimension == :count

        Galley.whole!(number, "portions")
      end
      Booking.new(name: name, date: date, portions: portions.dup.freeze)
    end

    def add(name, date, portions)
      raise Invalid, "#{name} is booked already" if @bookings.key?(name)

      @bookings[name] = draft(name, date, portions)
    end

    def cancel(name)
      @bookings.delete(name) or raise NotFound, "no booking #{name}"
    end

    def to_a
      @bookings.values
    end
  end
end
