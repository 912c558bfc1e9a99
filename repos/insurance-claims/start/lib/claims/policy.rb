module Claims
  Policy = Data.define(:number, :term, :limit, :excess) do
    def initialize(number:, term:, limit:, excess:)
      raise ArgumentError, "the limit must be positive" unless limit.positive?
      raise ArgumentError, "the excess cannot be negative" if excess.negative?

      super
    end

    def in_force?(date)
      term.cover?(date)
    end

    def payable_for(loss)
      raise Refused, "the loss must be a whole number of cents" unless loss.is_a?(Integer)
      raise Refused, "the loss is within the excess" unless loss > excess

      loss - excess
    end
  end
end
