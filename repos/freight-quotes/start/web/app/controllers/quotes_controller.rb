class QuotesController < ActionController::API
  rescue_from ActiveRecord::RecordInvalid do |e|
    render json: { invalid: e.record.errors.attribute_names.sort }, status: 422
  end
  rescue_from(Quote::Refused) { |e| render json: { error: e.message }, status: 409 }
  rescue_from(RateEngine::Unavailable) { render json: { error: "engine_unavailable" }, status: 503 }

  def create
    body = request.request_parameters
    render json: Quote.issue!(zone: body["zone"], parcels: body["parcels"]), status: 201
  end

  def show
    render json: Quote.find(params[:id])
  end

  def book
    Quote.find(params[:id]).book!(params[:service])
    show
  end
end
