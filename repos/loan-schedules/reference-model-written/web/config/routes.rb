Rails.application.routes.draw do
  reference = { reference: %r{[^/]+} }

  post "/loans", to: "loans#create", format: false
  get "/loans/:reference", to: "loans#show", format: false, constraints: reference.dup
  post "/loans/:reference/payments", to: "loans#pay", format: false, constraints: reference.dup
  get "/loans/:reference/payoff", to: "loans#payoff", format: false, constraints: reference.dup
end
