module Loyalty
  # Points that a member got together, and that end together.
  class Lot
    attr_reader :number, :source, :size, :last_day, :left, :lapsed

    def initialize(number:, source:, size:, last_day:)
      @number = number
      @source = source
      @size = size
      @last_day = last_day
      @left = size
      @lapsed = 0
      @waived = 0
    end

    def empty?
      @left.zero?
    end

    # Takes as many of the points as it has, and returns how many that was.
    def take(points)
      taken = [points, @left].min
      @left -= taken
      taken
    end

    def refill(points)
      @left += points
    end

    # Waives as many of the points as have lapsed and not been waived before, and returns how many that was.
    def waive(points)
      waived = [points, @lapsed - @waived].min
      @waived += waived
      waived
    end

    # Returns the points lost.
    def lapse
      lost = take(@left)
      @lapsed += lost
      lost
    end
  end

  # Points taken from one lot.
  Draw = Data.define(:lot, :points)

  # A lot that is yet to be made.
  Credit = Data.define(:source, :points, :last_day)
end
