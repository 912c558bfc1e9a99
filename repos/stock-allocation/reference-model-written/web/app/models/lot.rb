class Lot < ActiveRecord::Base
  scope :in_stock, -> { where("available > 0") }
  scope :by_expiry, -> { order(:expires_on, :code) }

  def as_json(_options = nil)
    {
      "code" => code,
      "sku" => sku,
      "quantity" => quantity,
      "available" => available,
      "expires_on" => expires_on.iso8601
    }
  end
end
