require "date"
require "json"

class StockController < ActionController::API
  class Invalid < StandardError; end

  NAME = /\A[A-Za-z0-9_-]{1,32}\z/
  DATE = /\A2[0-9]{3}-[0-9]{2}-[0-9]{2}\z/
  QUANTITY = (1..1_000_000_000_000)
  PRIORITY = (1..9)
  MIN_DAYS = (0..3650)

  wrap_parameters false

  rescue_from(JSON::ParserError) { refuse(400, "malformed") }
  rescue_from(Invalid) { refuse(422, "invalid") }
  rescue_from(ActiveRecord::RecordNotFound) { refuse(404, "not_found") }
  rescue_from(Allocation::AlreadyCancelled) { refuse(409, "already_cancelled") }
  rescue_from(Allocation::EngineFailed) do |error|
    Rails.logger.error("stock engine failed: #{error.message}")
    refuse(502, "engine_failed")
  end

  def list_lots
    lots = Lot.by_expiry
    sku = request.query_parameters["sku"]
    unless sku.nil?
      raise Invalid unless sku.is_a?(String)

      lots = lots.where(sku: sku)
    end
    render json: { lots: lots.map(&:as_json) }
  end

  def create_lot
    fields = json_body
    quantity = valid_integer(fields["quantity"], QUANTITY)
    lot = Lot.create!(
      code: valid_name(fields["code"]),
      sku: valid_name(fields["sku"]),
      quantity: quantity,
      available: quantity,
      expires_on: valid_date(fields["expires_on"])
    )
    render json: lot.as_json, status: 201
  rescue ActiveRecord::RecordNotUnique
    refuse(409, "duplicate")
  end

  def create_allocation
    fields = json_body
    allocation = Allocation.reserve!(valid_date(fields["ship_on"]), valid_orders(fields["orders"]))
    render json: allocation.as_json, status: 201
  end

  def show_allocation
    render json: find_allocation.as_json
  end

  def cancel_allocation
    allocation = find_allocation
    allocation.cancel!
    render json: allocation.as_json
  end

  private

  def refuse(code, error)
    render json: { error: error }, status: code
  end

  def find_allocation
    id = request.path_parameters[:id]
    # Active Record would read "1abc" as 1.
    raise ActiveRecord::RecordNotFound unless matching?(id, /\A[0-9]{1,18}\z/)

    Allocation.find(id.to_i)
  end

  # Not `params`, which mixes in the query string and drops nulls from arrays.
  def json_body
    text = request.raw_post.to_s
    fields = text.empty? ? {} : JSON.parse(text)
    raise Invalid unless fields.is_a?(Hash)

    fields
  end

  def valid_orders(value)
    raise Invalid unless value.is_a?(Array) && !value.empty?

    orders = value.map { |fields| valid_order(fields) }
    raise Invalid unless orders.uniq { |order| order[:ref] }.size == orders.size

    orders
  end

  def valid_order(fields)
    raise Invalid unless fields.is_a?(Hash)

    {
      ref: valid_name(fields["ref"]),
      sku: valid_name(fields["sku"]),
      quantity: valid_integer(fields["quantity"], QUANTITY),
      priority: valid_integer(fields.fetch("priority", 5), PRIORITY),
      min_days: valid_integer(fields.fetch("min_days", 0), MIN_DAYS),
      whole: valid_boolean(fields.fetch("whole", false))
    }
  end

  def valid_name(value)
    raise Invalid unless matching?(value, NAME)

    value
  end

  def valid_date(value)
    raise Invalid unless matching?(value, DATE) && Date.valid_date?(*value.split("-").map(&:to_i))

    value
  end

  def valid_integer(value, range)
    raise Invalid unless value.is_a?(Integer) && range.cover?(value)

    value
  end

  def valid_boolean(value)
    raise Invalid unless [true, false].include?(value)

    value
  end

  def matching?(value, pattern)
    value.is_a?(String) && value.ascii_only? && pattern.match?(value)
  end
end
