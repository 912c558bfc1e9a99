require "rails"
require "active_record/railtie"
require "action_controller/railtie"

module Freight
  class Application < Rails::Application
    config.load_defaults 7.2
    config.root = File.expand_path("..", __dir__)
    config.api_only = true
    config.enable_reloading = false
    config.eager_load = Rails.env.production?
    config.cache_store = :null_store
    config.logger = ActiveSupport::Logger.new(Rails.env.test? ? StringIO.new : $stdout)
    config.log_level = :info
    config.action_dispatch.show_exceptions = Rails.env.test? ? :rescuable : :all
    # Nothing is signed or encrypted, so the key need not outlive the process.
    config.secret_key_base = SecureRandom.hex(64)
  end
end
