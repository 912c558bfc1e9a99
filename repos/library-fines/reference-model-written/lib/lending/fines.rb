module Lending
  class Fines
    GRACE_DAYS = 2

    def initialize(calendar)
      @calendar = calendar
    end

    def charge(loan, returned_on, concession)
      days = @calendar.open_days_since(loan.due_on, returned_on)
      return 0 if days <= GRACE_DAYS

      terms = loan.item.terms
      fine = [days * terms.daily_fine, terms.cap, loan.item.price].min
      concession ? fine / 2 : fine
    end
  end
end
