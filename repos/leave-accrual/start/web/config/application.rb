require "logger"
require "securerandom"
require "rails"
require "active_record/railtie"
require "action_controller/railtie"

module LeaveService
  class Application < Rails::Application
    config.load_defaults 7.2
    config.root = File.expand_path("..", __dir__)
    config.api_only = true
    config.enable_reloading = false
    config.eager_load = Rails.env.production?
    config.cache_store = :memory_store
    config.secret_key_base = ENV.fetch("SECRET_KEY_BASE") { SecureRandom.hex(64) }
    config.logger = ActiveSupport::Logger.new($stderr)
    config.log_level = ENV.fetch("LOG_LEVEL", "warn")
  end
end
