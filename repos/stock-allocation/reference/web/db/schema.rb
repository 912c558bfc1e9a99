ActiveRecord::Schema[7.2].define do
  create_table :lots, force: :cascade do |t|
    t.string :code, null: false, index: { unique: true }
    t.string :sku, null: false, index: true
    t.bigint :quantity, null: false
    t.bigint :available, null: false
    t.date :expires_on, null: false
    t.check_constraint "available BETWEEN 0 AND quantity"
  end

  create_table :allocations, force: :cascade do |t|
    t.date :ship_on, null: false
    t.string :status, null: false, default: "reserved"
    t.json :orders, null: false
  end
end
