module Galley
  # `batches` has a fraction only for a recipe that is made to order.
  Prep = Data.define(:code, :batches, :amount, :minutes)

  Day = Data.define(:date, :prep, :purchases) do
    def spend
      purchases.sum(&:cents)
    end

    def minutes
      prep.sum(&:minutes)
    end
  end

  Plan = Data.define(:days, :waste) do
    def spend
      days.sum(&:spend)
    end

    def on(date)
      days.find { |day| day.date == date } or raise NotFound, "#{date} is not in the plan"
    end

    def spend_by_supplier
      days.flat_map(&:purchases).group_by(&:supplier).transform_values { |purchases| purchases.sum(&:cents) }
    end

    # The days that need more work than the brigade can do.
    def overloaded(cooks:, hours:)
      days.select { |day| day.minutes > cooks * hours * 60 }.map(&:date)
    end
  end
end
