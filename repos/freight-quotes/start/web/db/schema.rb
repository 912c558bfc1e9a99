ActiveRecord::Schema[7.2].define do
  create_table :quotes do |t|
    t.string :zone, null: false
    t.json :parcels, null: false
    t.json :offers, null: false
    t.string :booked_service
    t.datetime :booked_at
    t.timestamps
  end
end
