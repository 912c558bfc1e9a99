require "date"
require_relative "lending/calendar"
require_relative "lending/fines"

module Lending
  Terms = Data.define(:days, :daily_fine, :cap)
  TERMS = { book: Terms.new(21, 25, 800), film: Terms.new(7, 100, 1500) }.freeze

  Item = Data.define(:kind, :price) do
    def terms = TERMS.fetch(kind)
  end
  Loan = Data.define(:item, :due_on)

  class Desk
    def initialize(calendar)
      @calendar = calendar
      @fines = Fines.new(calendar)
    end

    def lend(item, on:)
      Loan.new(item, @calendar.open_on_or_after(on + item.terms.days))
    end

    # What a member owes for bringing these loans back.
    def take_back(loans, on:, concession: false)
      loans.sum { |loan| @fines.charge(loan, on, concession) }
    end
  end
end
