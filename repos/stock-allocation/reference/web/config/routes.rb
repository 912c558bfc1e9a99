Rails.application.routes.draw do
  get "lots", to: "stock#list_lots"
  post "lots", to: "stock#receive_lot"
  post "allocations", to: "stock#allocate"
  get "allocations/:id", to: "stock#show_allocation"
  post "allocations/:id/cancel", to: "stock#cancel_allocation"
end
