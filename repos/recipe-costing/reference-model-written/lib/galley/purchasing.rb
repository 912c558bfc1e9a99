module Galley
  Purchase = Data.define(:code, :supplier, :packs, :amount, :cents)

  # Chooses a supplier, and a number of packs.
  class Purchasing
    Option = Data.define(:price, :packs, :spare) do
      def cents
        price.cents * packs
      end
    end

    def initialize(prices)
      @prices = prices
    end

    # Returns the purchase, and how much of it is spare. The shortfall and the spare are both as bought.
    def cover(ingredient, shortfall, date)
      options = @prices.on(ingredient, date).map { |price| option(price, shortfall) }
      best = options.min_by { |candidate| [candidate.cents, candidate.spare, candidate.price.supplier] }
      purchase = Purchase.new(code: ingredient.code, supplier: best.price.supplier, packs: best.packs,
                              amount: best.packs * best.price.size, cents: best.cents)
      [purchase, best.spare]
    end

    private

    def option(price, shortfall)
      packs = (shortfall / price.size).ceil
      Option.new(price: price, packs: packs, spare: packs * price.size - shortfall)
    end
  end
end
