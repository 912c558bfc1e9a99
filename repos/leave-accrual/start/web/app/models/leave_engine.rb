require "json"
require "open3"

module LeaveEngine
  class Error < StandardError; end

  BINARY = Rails.root.join("../engine/target/debug/leave").to_s

  # Runs the binary with `dates` (Dates or strings) as its input, and returns its parsed JSON.
  def self.call(*args, dates:)
    out, err, status = Open3.capture3(BINARY, *args.map(&:to_s), stdin_data: dates.join("\n"))
    raise Error, err unless status.success?

    JSON.parse(out)
  end
end
