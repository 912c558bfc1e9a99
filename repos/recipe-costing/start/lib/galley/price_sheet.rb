module Galley
  # A supplier's price sheet, with one "code; pack; price" on each line. A dash for the price delists the item.
  # A sheet with a bad line is refused whole.
  class PriceSheet
    Row = Data.define(:ingredient, :pack, :cents)

    def initialize(catalog, text)
      @catalog = catalog
      @rows = text.each_line.with_index(1).filter_map do |line, number|
        read(line) unless line.strip.empty? || line.start_with?("#")
      rescue Error => e
        raise Invalid, "line #{number}: #{e.message}"
      end
    end

    # Returns the number of rows.
    def apply(prices, supplier:, from:)
      @rows.each do |row|
        if row.cents
          prices.add(row.ingredient, supplier: supplier, pack: row.pack, cents: row.cents, from: from)
        else
          prices.delist(row.ingredient, supplier: supplier, from: from)
        end
      end
      @rows.size
    end

    private

    def read(line)
      fields = line.split(";").map(&:strip)
      raise Invalid, "expected three fields" unless fields.size == 3

      code, pack, price = fields
      ingredient = @catalog.ingredient(code)
      ingredient.measure(Quantity.parse(pack))
      Row.new(ingredient, pack, price == "-" ? nil : cents(price))
    end

    def cents(text)
      raise Invalid, "unreadable price #{text}" unless text.match?(/\A\d+(?:[.,]\d\d)?\z/)

      Galley.whole!((text.tr(",", ".").to_r * 100).to_i, "a price")
    end
  end
end
