require "logger"
require "rails"
require "active_record/railtie"
require "action_controller/railtie"

module LoanService
  class Application < Rails::Application
    config.load_defaults 7.2
    config.api_only = true
    config.eager_load = false
    config.enable_reloading = false
    config.root = File.expand_path("..", __dir__)
    config.logger = ActiveSupport::Logger.new($stderr)
    config.log_level = :warn
    config.cache_store = :null_store
  end
end

Rails.application.initialize!

ActiveRecord::Migration.verbose = false
ActiveRecord::Schema.define do
  create_table :loans, if_not_exists: true do |t|
    t.string :reference, null: false
    t.string :plan, null: false
    t.bigint :principal_cents, null: false
    t.integer :rate_bp, null: false
    t.integer :months, null: false
    t.string :start_date, null: false
    t.bigint :total_cents, null: false
    t.bigint :interest_cents, null: false
    t.bigint :paid_cents, null: false, default: 0
    t.json :schedule, null: false
  end
  add_index :loans, :reference, unique: true, if_not_exists: true

  create_table :payments, if_not_exists: true do |t|
    t.bigint :loan_id, null: false
    t.bigint :amount_cents, null: false
    t.datetime :created_at, null: false
  end
end
ActiveRecord::Base.connection_pool.release_connection
