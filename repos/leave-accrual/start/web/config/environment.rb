require_relative "application"

Rails.application.initialize!

ActiveRecord::Base.with_connection do |connection|
  ActiveRecord::Migration.verbose = false
  load Rails.root.join("db/schema.rb") unless connection.table_exists?(:employees)
end
