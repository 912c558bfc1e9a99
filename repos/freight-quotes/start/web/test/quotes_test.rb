require "test_helper"

class QuotesTest < ApiTest
  test "a shipment is quoted and booked" do
    parcel = { length_cm: 40, width_cm: 30, height_cm: 20, grams: 2500 }
    post "/quotes", params: { zone: "DE", parcels: [parcel] }, as: :json
    assert_response 201

    post "/quotes/#{response.parsed_body["id"]}/book", params: { service: "Road Saver" }, as: :json
    assert_equal "Road Saver", response.parsed_body["booked_service"]
  end
end
