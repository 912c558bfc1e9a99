require "open3"

class Allocation < ActiveRecord::Base
  class EngineFailed < StandardError; end
  class AlreadyCancelled < StandardError; end

  Order = Data.define(:ref, :sku, :quantity, :priority, :min_days, :whole)

  class << self
    def reserve!(ship_on, orders)
      transaction do
        lots = Lot.in_stock.where(sku: orders.map(&:sku))
        output = run_engine(ship_on, engine_input(lots, orders))
        create!(ship_on:, orders: read_plan(output)).tap do |allocation|
          allocation.picks.each { |pick| Lot.adjust(pick["lot"], -pick["quantity"]) }
        end
      end
    end

    private

    def engine_path
      ENV.fetch("STOCK_ENGINE") { Rails.root.join("../engine/target/debug/stock-engine").to_s }
    end

    def engine_input(lots, orders)
      records = lots.map { |lot| ["LOT", lot.code, lot.sku, lot.available, lot.expires_on.iso8601] }
      records += orders.map do |order|
        ["ORDER", order.ref, order.sku, order.quantity, order.priority, order.min_days, order.whole ? "whole" : "partial"]
      end
      records.map { |fields| "#{fields.join(" ")}\n" }.join
    end

    def run_engine(ship_on, input)
      output, status = Open3.capture2(engine_path, ship_on, stdin_data: input)
      raise EngineFailed, "#{status}: #{output}" unless status.success?

      output
    rescue SystemCallError => error
      raise EngineFailed, error.message
    end

    def read_plan(output)
      records = output.lines.map(&:split).group_by(&:first)
      picks = records.fetch("PICK", []).group_by(&:second)
      records.fetch("DONE", []).map do |_, ref, allocated, short|
        drawn = picks.fetch(ref, []).map { |_, _, lot, units| { lot:, quantity: Integer(units) } }
        { ref:, allocated: Integer(allocated), short: Integer(short), picks: drawn }
      end
    end
  end

  def cancel!
    with_lock do
      raise AlreadyCancelled if status == "cancelled"

      picks.each { |pick| Lot.adjust(pick["lot"], pick["quantity"]) }
      update!(status: "cancelled")
    end
  end

  def picks
    orders.flat_map { |order| order["picks"] }
  end

  def as_json(*)
    { id:, ship_on: ship_on.iso8601, status:, orders: }
  end
end
