require "rails"
require "active_record/railtie"
require "action_controller/railtie"

module StockAllocation
  class Application < Rails::Application
    config.load_defaults 7.2
    config.root = File.expand_path("..", __dir__)
    config.api_only = true
    config.eager_load = false
    config.secret_key_base = "this API signs nothing"
    config.logger = ActiveSupport::Logger.new($stderr)
  end
end

Rails.application.initialize!
