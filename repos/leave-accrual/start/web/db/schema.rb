ActiveRecord::Schema[7.2].define do
  create_table :employees do |t|
    t.date :start_on, null: false
    t.date :end_on # the last day of the contract, if any
    t.integer :annual, null: false # half days
    t.string :week, null: false # like "1111100"
  end

  create_table :holidays do |t|
    t.date :day, null: false
  end

  create_table :bookings do |t|
    t.references :employee, null: false, foreign_key: true
    t.date :first_day, null: false
    t.date :last_day, null: false
    t.boolean :cancelled, null: false, default: false
  end
end
