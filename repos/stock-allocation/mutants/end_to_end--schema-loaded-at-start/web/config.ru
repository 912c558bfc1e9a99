require_relative "config/environment"

load Rails.root.join("db/schema.rb")

run Rails.application
