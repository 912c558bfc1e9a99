module Admissions
  # Metres east and north on the district's grid.
  Point = Data.define(:east, :north) do
    def self.from(pair)
      case pair
      in [Integer => east, Integer => north] then new(east, north)
      else raise Refused, "a location is two whole numbers of metres"
      end
    end

    # Exact, so that equal distances compare as equal.
    def squared_distance(other)
      (east - other.east)**2 + (north - other.north)**2
    end

    def metres_to(other)
      Math.sqrt(squared_distance(other)).round
    end
  end

  # A polygon. A home on its boundary is inside. With no corners it is empty.
  class Catchment
    def initialize(corners)
      raise Refused, "a catchment needs three corners" if corners.size.between?(1, 2)

      points = corners.map { |corner| Point.from(corner) }
      @edges = points.zip(points.rotate)
    end

    def include?(point)
      @edges.any? { |from, to| on_edge?(point, from, to) } || @edges.count { |from, to| crosses?(point, from, to) }.odd?
    end

    private

    def side(point, from, to)
      (to.east - from.east) * (point.north - from.north) - (to.north - from.north) * (point.east - from.east)
    end

    def on_edge?(point, from, to)
      side(point, from, to).zero? &&
        point.east.between?(*[from.east, to.east].minmax) &&
        point.north.between?(*[from.north, to.north].minmax)
    end

    # Whether a ray due east from the point meets the edge.
    def crosses?(point, from, to)
      return false if (from.north > point.north) == (to.north > point.north)

      side(point, from, to).positive? == (to.north > from.north)
    end
  end
end
