require "open3"

module RateEngine
  class Unavailable < StandardError; end

  # The engine's offers for a valid zone and parcels, in the form that a quote stores.
  def self.offers(zone, parcels)
    raise NotImplementedError # GAP
  end
end
