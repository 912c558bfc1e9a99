class Quote < ActiveRecord::Base
  class Refused < StandardError; end

  # GAP: validations

  # Validates, prices and stores a quote, and returns it. The arguments are parsed JSON of any shape.
  # Raises ActiveRecord::RecordInvalid or RateEngine::Unavailable.
  def self.issue!(zone:, parcels:)
    raise NotImplementedError # GAP
  end

  def book!(service)
    raise NotImplementedError # GAP
  end
end
