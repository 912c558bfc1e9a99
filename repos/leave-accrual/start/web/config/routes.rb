Rails.application.routes.draw do
  post "employees", to: "admin#create_employee"
  post "holidays", to: "admin#create_holiday"
  scope "employees/:employee_id" do
    get "balances/:year", to: "leave#balance", constraints: { year: /[1-9]\d{3}/ }
    post "bookings", to: "leave#book"
    delete "bookings/:id", to: "leave#cancel"
  end
end
