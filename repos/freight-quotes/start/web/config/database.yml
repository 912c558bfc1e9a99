development: &on_disk
  adapter: sqlite3
  database: <%= ENV.fetch("FREIGHT_DATABASE", "/tmp/freight.sqlite3") %>
  timeout: 5000
  default_transaction_mode: immediate

production: *on_disk

test:
  adapter: sqlite3
  database: ":memory:"
  idle_timeout: 0
