class Quote < ActiveRecord::Base
  class Refused < StandardError; end

  ZONE_FORMAT = /\A[A-Z]{2}\z/
  PARCEL_COUNT = (1..20)
  PARCEL_LIMITS = {
    "length_cm" => (1..300),
    "width_cm" => (1..300),
    "height_cm" => (1..300),
    "grams" => (1..1_000_000)
  }.freeze
  LIFETIME = 24.hours

  validate :check_zone, :check_parcels

  # Validates, prices and stores a quote, and returns it. The arguments are parsed JSON of any shape.
  # Raises ActiveRecord::RecordInvalid or RateEngine::Unavailable.
  def self.issue!(zone:, parcels:)
    quote = new(zone: zone, parcels: parcels)
    quote.validate!
    quote.offers = RateEngine.offers(quote.zone, quote.parcels)
    quote.save!
    quote
  end

  def book!(service)
    # with_lock reloads inside a write transaction, so a booking made since this record was loaded is seen.
    with_lock do
      if booked_service.nil?
        now = Time.current
        raise Refused, "expired" if now >= created_at + LIFETIME
        raise Refused, "unknown_service" unless offers.any? { |offer| offer["service"] == service }

        update!(booked_service: service, booked_at: now)
      elsif booked_service != service
        raise Refused, "already_booked"
      end
    end
    self
  end

  private

  def check_zone
    given = zone_before_type_cast
    errors.add(:zone, :invalid) unless given.is_a?(String) && given.ascii_only? && ZONE_FORMAT.match?(given)
  end

  def check_parcels
    return if parcels.is_a?(Array) && PARCEL_COUNT.cover?(parcels.size) && parcels.all? { |p| valid_parcel?(p) }

    errors.add(:parcels, :invalid)
  end

  def valid_parcel?(parcel)
    parcel.is_a?(Hash) && PARCEL_LIMITS.all? { |key, range| parcel[key].is_a?(Integer) && range.cover?(parcel[key]) }
  end
end
