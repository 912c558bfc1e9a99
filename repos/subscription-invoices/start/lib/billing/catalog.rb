module Billing
  Product = Data.define(:code, :name, :price, :category, :discountable)
  Coupon = Data.define(:code, :kind, :value)
  Customer = Data.define(:id, :region, :exempt)

  # Prices are in cents for one unit and one whole period. Rates are percentages.
  module Catalog
    PRODUCTS = [
      Product.new("starter", "Starter seat", 900, :software, true),
      Product.new("team", "Team seat", 2499, :software, true),
      Product.new("storage", "Storage pack", 335, :hosting, true),
      Product.new("audit", "Audit log", 1840, :software, true),
      Product.new("api", "API call", Rational("0.35"), :hosting, true),
      Product.new("support", "Priority support", 4904, :service, false),
      Product.new("handbook", "Printed handbook", 1250, :print, true)
    ].to_h { |product| [product.code, product] }.freeze

    COUPONS = [
      Coupon.new("WELCOME", :fixed, 1000),
      Coupon.new("LOYAL", :percent, Rational("12.5")),
      Coupon.new("PARTNER", :percent, 35)
    ].to_h { |coupon| [coupon.code, coupon] }.freeze

    RATES = {
      north: { software: "22.5", hosting: "22.5", service: "22.5", print: "5" },
      south: { software: "19", hosting: "19", service: "7", print: "7" },
      islands: { software: "8.875", hosting: "4.1", service: "0", print: "0" }
    }.freeze

    def self.product(code)
      PRODUCTS.fetch(code) { raise Error, "unknown product #{code}" }
    end

    def self.coupon(code)
      COUPONS.fetch(code) { raise Error, "unknown coupon #{code}" }
    end

    def self.region?(region)
      RATES.key?(region)
    end

    def self.rate(customer, product)
      return Rational(0) if customer.exempt

      Rational(RATES.fetch(customer.region).fetch(product.category))
    end
  end
end
