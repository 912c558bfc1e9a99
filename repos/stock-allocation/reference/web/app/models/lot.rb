class Lot < ActiveRecord::Base
  scope :by_expiry, -> { order(:expires_on, :code) }
  scope :in_stock, -> { where(available: 1..) }

  def self.adjust(code, units)
    where(code:).update_counters(available: units)
  end

  def as_json(*)
    { code:, sku:, quantity:, available:, expires_on: expires_on.iso8601 }
  end
end
