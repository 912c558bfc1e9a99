module Loyalty
  Product = Data.define(:sku, :category, :price) do
    def gift_card?
      category == :gift_card
    end
  end

  class Catalog
    CATEGORIES = %i[camping clothing footwear climbing food gift_card].freeze

    def initialize
      @products = {}
    end

    # Stocking a known SKU again changes its price for later orders.
    def stock(sku, category, price)
      raise Refused, "unknown category #{category}" unless CATEGORIES.include?(category)

      @products[sku] = Product.new(sku: sku, category: category, price: Loyalty.count!(price, "a price"))
    end

    def fetch(sku)
      @products.fetch(sku) { raise NotFound, "no product #{sku}" }
    end
  end
end
