Rails.application.routes.draw do
  resources :quotes, only: %i[create show] do
    post :book, on: :member
  end
end
