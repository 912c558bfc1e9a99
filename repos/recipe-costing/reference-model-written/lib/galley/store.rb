module Galley
  # A lot with no day of arrival is on the shelf already.
  Lot = Struct.new(:code, :amount, :arrives, :use_by) do
    def usable_on?(date)
      (arrives..use_by).cover?(date)
    end
  end

  # What has been counted on the shelves, and what is on its way.
  class Store
    def initialize
      @lots = []
    end

    def count(item, quantity, use_by)
      shelve(Lot.new(item.code, item.measure(quantity), nil, use_by))
    end

    def expect(ingredient, quantity, arrives, use_by)
      use_by ||= arrives + ingredient.shelf_days
      raise Invalid, "it would arrive after its use-by date" if use_by < arrives

      shelve(Lot.new(ingredient.code, ingredient.measure(quantity), arrives, use_by))
    end

    # Before a recount. Deliveries that are expected after that day stay.
    def clear(item, date)
      @lots.reject! { |lot| lot.code == item.code && (lot.arrives.nil? || lot.arrives <= date) }
    end

    def on_hand(item, date)
      @lots.select { |lot| lot.code == item.code && lot.usable_on?(date) }.sum(&:amount)
    end

    def lots
      @lots.map(&:dup)
    end

    private

    def shelve(lot)
      @lots.insert(@lots.bsearch_index { |other| other.use_by > lot.use_by } || @lots.size, lot)
    end
  end
end
