Rails.application.routes.draw do
  get "/lots", to: "stock#list_lots"
  post "/lots", to: "stock#create_lot"
  post "/allocations", to: "stock#create_allocation"
  get "/allocations/:id", to: "stock#show_allocation", format: false, constraints: { id: %r{[^/]+} }
  post "/allocations/:id/cancel", to: "stock#cancel_allocation", format: false, constraints: { id: %r{[^/]+} }
end
