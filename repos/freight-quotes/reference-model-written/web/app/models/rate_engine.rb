require "open3"

module RateEngine
  class Unavailable < StandardError; end

  DEFAULT_PATH = File.expand_path("../../../engine/target/debug/freight", __dir__)

  # The engine's offers for a valid zone and parcels, in the form that a quote stores.
  def self.offers(zone, parcels)
    output = run(zone, *parcels.map { |parcel| argument(parcel) })
    output.each_line(chomp: true).map { |line| parse_offer(line) }
  end

  def self.argument(parcel)
    sides = parcel.values_at("length_cm", "width_cm", "height_cm")
    "#{sides.join("x")}:#{parcel["grams"]}"
  end

  def self.run(*arguments)
    path = ENV.fetch("FREIGHT_ENGINE", DEFAULT_PATH)
    # The [path, argv0] form never goes through a shell.
    output, diagnostics, status = Open3.capture3([path, path], *arguments, binmode: true)
    raise Unavailable, "the engine failed (#{status}): #{diagnostics.inspect}" unless status.success?

    output.force_encoding(Encoding::UTF_8)
  rescue SystemCallError => e
    raise Unavailable, "the engine could not be started: #{e.message}"
  end

  def self.parse_offer(line)
    service, days, grams, cents = line.split("\t")
    {
      "service" => service,
      "days" => Integer(days, 10),
      "chargeable_grams" => Integer(grams, 10),
      "total_cents" => Integer(cents, 10)
    }
  rescue ArgumentError, TypeError
    raise Unavailable, "the engine printed an unreadable offer: #{line.inspect}"
  end

  private_class_method :argument, :run, :parse_offer
end
