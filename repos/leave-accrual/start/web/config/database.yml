<% %w[development test production].each do |environment| %>
<%= environment %>:
  adapter: sqlite3
  database: <%= ENV.fetch("LEAVE_DATABASE", "/tmp/leave-#{environment}.sqlite3") %>
  timeout: 5000
<% end %>
