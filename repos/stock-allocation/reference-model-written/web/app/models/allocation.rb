require "open3"

class Allocation < ActiveRecord::Base
  class EngineFailed < StandardError; end
  class AlreadyCancelled < StandardError; end

  class << self
    # Runs the engine on the available stock and reserves what it picked.
    def reserve!(ship_on, orders)
      transaction do
        lots = Lot.in_stock.by_expiry.index_by(&:code)
        output = run_engine(ship_on, engine_input(lots.values, orders))
        allocation = create!(ship_on: ship_on, status: "reserved", results: read_results(output, orders))
        allocation.units_by_lot.each do |code, units|
          lot = lots[code]
          raise EngineFailed, "cannot take #{units} from #{code}" unless lot && units <= lot.available

          lot.update!(available: lot.available - units)
        end
        allocation
      end
    end

    private

    def engine_input(lots, orders)
      lot_lines = lots.map { |lot| "LOT #{lot.code} #{lot.sku} #{lot.available} #{lot.expires_on.iso8601}\n" }
      order_lines = orders.map do |order|
        fields = order.values_at(:ref, :sku, :quantity, :priority, :min_days)
        "ORDER #{fields.join(' ')} #{order[:whole] ? 'whole' : 'partial'}\n"
      end
      (lot_lines + order_lines).join
    end

    def run_engine(ship_on, input)
      path = ENV.fetch("STOCK_ENGINE") { Rails.root.join("../engine/target/debug/stock-engine").to_s }
      output, result = Open3.capture2(path, ship_on, stdin_data: input)
      raise EngineFailed, result.to_s unless result.success?

      output.scrub
    rescue SystemCallError => e
      raise EngineFailed, e.message
    end

    def read_results(output, orders)
      picks = Hash.new { |hash, ref| hash[ref] = [] }
      totals = {}
      output.each_line(chomp: true) do |line|
        case line
        when /\APICK (\S+) (\S+) (\d+)\z/
          picks[$1] << { "lot" => $2, "quantity" => $3.to_i }
        when /\ADONE (\S+) (\d+) (\d+)\z/
          totals[$1] = [$2.to_i, $3.to_i]
        end
      end
      orders.map do |order|
        ref = order[:ref]
        allocated, short = totals.fetch(ref) { raise EngineFailed, "no result for #{ref}" }
        { "ref" => ref, "allocated" => allocated, "short" => short, "picks" => picks[ref] }
      end
    end
  end

  def cancel!
    with_lock do
      raise AlreadyCancelled if status == "cancelled"

      units_by_lot.each do |code, units|
        lot = Lot.find_by!(code: code)
        lot.update!(available: lot.available + units)
      end
      update!(status: "cancelled")
    end
  end

  def units_by_lot
    results.flat_map { |order| order["picks"] }.each_with_object(Hash.new(0)) do |pick, units|
      units[pick["lot"]] += pick["quantity"]
    end
  end

  def as_json(_options = nil)
    { "id" => id, "ship_on" => ship_on.iso8601, "status" => status, "orders" => results }
  end
end
