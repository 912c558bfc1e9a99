require "open3"

module RateEngine
  class Unavailable < StandardError; end

  # The engine's offers for a valid zone and parcels, in the form that a quote stores.
  def self.offers(zone, parcels)
    output, diagnostics, status = Open3.capture3(binary, zone, *parcels.map { |parcel| argument(parcel) })
    raise Unavailable, "#{status}: #{diagnostics}" unless status.success?

    output.lines(chomp: true).map { |line| offer(line) }
  rescue Errno::ENOENT => e
    raise Unavailable, e.message
  end

  def self.binary
    ENV.fetch("FREIGHT_ENGINE") { Rails.root.join("../engine/target/debug/freight").to_s }
  end

  def self.argument(parcel)
    "#{parcel.values_at("length_cm", "width_cm", "height_cm").join("x")}:#{parcel["grams"]}"
  end

  def self.offer(line)
    service, days, grams, cents = line.split("\t")
    { "service" => service, "days" => days.to_i, "chargeable_grams" => grams.to_i, "total_cents" => cents.to_i }
  end

  private_class_method :binary, :argument, :offer
end
