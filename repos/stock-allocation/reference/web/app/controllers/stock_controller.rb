class StockController < ActionController::API
  class Invalid < StandardError; end

  NAME = /\A[A-Za-z0-9_-]{1,32}\z/
  DATE = /\A2\d{3}-\d{2}-\d{2}\z/
  QUANTITY = 1..10**12

  wrap_parameters false

  rescue_from(Invalid) { refuse 422, "invalid" }
  rescue_from(ActiveRecord::RecordNotFound) { refuse 404, "not_found" }
  rescue_from(ActiveRecord::RecordNotUnique) { refuse 409, "duplicate" }
  rescue_from(Allocation::AlreadyCancelled) { refuse 409, "already_cancelled" }
  rescue_from(Allocation::EngineFailed) do |error|
    logger.error("stock engine failed: #{error.message}")
    refuse 502, "engine_failed"
  end

  def list_lots
    lots = Lot.by_expiry
    lots = lots.where(sku: params[:sku].to_s) if params.key?(:sku)
    render json: { lots: }
  end

  def receive_lot
    quantity = integer(payload["quantity"], QUANTITY)
    lot = Lot.create!(code: identifier(payload["code"]), sku: identifier(payload["sku"]),
                      quantity:, available: quantity, expires_on: date(payload["expires_on"]))
    render json: lot, status: :created
  end

  def allocate
    entries = payload["orders"]
    raise Invalid unless entries.is_a?(Array) && !entries.empty?

    orders = entries.map { |entry| order(entry) }
    raise Invalid unless orders.uniq(&:ref).size == orders.size

    render json: Allocation.reserve!(date(payload["ship_on"]), orders), status: :created
  end

  def show_allocation
    render json: Allocation.find(params[:id])
  end

  def cancel_allocation
    render json: Allocation.find(params[:id]).tap(&:cancel!)
  end

  private

  def payload = request.request_parameters

  def refuse(status, error) = render(json: { error: }, status:)

  def order(entry)
    raise Invalid unless entry.is_a?(Hash)

    Allocation::Order.new(
      ref: identifier(entry["ref"]),
      sku: identifier(entry["sku"]),
      quantity: integer(entry["quantity"], QUANTITY),
      priority: integer(entry.fetch("priority", 5), 1..9),
      min_days: integer(entry.fetch("min_days", 0), 0..3650),
      whole: boolean(entry.fetch("whole", false))
    )
  end

  def identifier(value) = checked(value, value.is_a?(String) && NAME.match?(value))

  def integer(value, range) = checked(value, value.is_a?(Integer) && range.cover?(value))

  def boolean(value) = checked(value, [true, false].include?(value))

  def date(value)
    checked(value, value.is_a?(String) && DATE.match?(value) && Date.valid_date?(*value.split("-").map(&:to_i)))
  end

  def checked(value, valid) = valid ? value : raise(Invalid)
end
