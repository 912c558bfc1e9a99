ENV["RAILS_ENV"] = "test"
require_relative "../config/environment"
require "minitest/autorun"

ActiveRecord::Migration.verbose = false
load Rails.root.join("db/schema.rb")

class ApiTest < ActionDispatch::IntegrationTest
  self.app = Rails.application

  setup { Quote.delete_all }
end
