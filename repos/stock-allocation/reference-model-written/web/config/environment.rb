require "logger"
require "rails"
require "active_record/railtie"
require "action_controller/railtie"

module StockService
  class Application < Rails::Application
    config.load_defaults 7.2
    config.root = File.expand_path("..", __dir__)
    config.api_only = true
    config.eager_load = false
    config.secret_key_base = "stock-service-signs-nothing"
    config.logger = ActiveSupport::Logger.new($stderr)
    config.log_level = :info
  end
end

Rails.application.initialize!
