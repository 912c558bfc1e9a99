class Quote < ActiveRecord::Base
  class Refused < StandardError; end

  LIFETIME = 24.hours
  PARCEL_COUNT = 1..20
  PARCEL_LIMITS = { "length_cm" => 300, "width_cm" => 300, "height_cm" => 300, "grams" => 1_000_000 }.freeze

  validates :zone, format: { with: /\A[A-Z]{2}\z/ }
  validate :parcels_are_shippable

  # Validates, prices and stores a quote, and returns it. The arguments are parsed JSON of any shape.
  # Raises ActiveRecord::RecordInvalid or RateEngine::Unavailable.
  def self.issue!(zone:, parcels:)
    quote = new(zone: zone, parcels: parcels)
    quote.validate!
    quote.update!(offers: RateEngine.offers(quote.zone, quote.parcels))
    quote
  end

  def book!(service)
    with_lock do
      if booked_service
        raise Refused, "already_booked" unless booked_service == service
      else
        raise Refused, "expired" if Time.current >= created_at + LIFETIME
        raise Refused, "unknown_service" if offers.none? { |offer| offer["service"] == service }

        update!(booked_service: service, booked_at: Time.current)
      end
    end
  end

  private

  def parcels_are_shippable
    return if parcels.is_a?(Array) && PARCEL_COUNT.cover?(parcels.size) && parcels.all? { |p| shippable?(p) }

    errors.add(:parcels, :invalid)
  end

  def shippable?(parcel)
    parcel.is_a?(Hash) && PARCEL_LIMITS.all? { |key, max| parcel[key].is_a?(Integer) && parcel[key].between?(1, max) }
  end
end
