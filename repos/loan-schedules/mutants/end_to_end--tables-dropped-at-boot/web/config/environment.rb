require "rails"
require "active_record/railtie"
require "action_controller/railtie"

module LoanSchedules
  class Application < Rails::Application
    config.load_defaults 7.2
    config.api_only = true
    config.eager_load = false
    config.root = File.expand_path("..", __dir__)
    config.logger = ActiveSupport::Logger.new($stderr)
    config.log_level = :warn
  end
end

Rails.application.initialize!

ActiveRecord::Schema.verbose = false
ActiveRecord::Schema.define do
  create_table :loans, force: true do |t|
    t.string :reference, null: false, index: { unique: true }
    t.string :plan, null: false
    t.bigint :principal_cents, null: false
    t.integer :rate_bp, null: false
    t.integer :months, null: false
    t.date :start_date, null: false
    t.bigint :total_cents, null: false
    t.bigint :interest_cents, null: false
    t.bigint :paid_cents, null: false, default: 0
    t.json :schedule, null: false
  end
end
