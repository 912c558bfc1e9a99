Rails.application.routes.draw do
  resources :loans, param: :reference, only: %i[create show] do
    member do
      post :payments, action: :pay
      get :payoff
    end
  end
end
