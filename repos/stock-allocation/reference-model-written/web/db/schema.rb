ActiveRecord::Schema[7.2].define(version: 1) do
  create_table :lots, force: true do |t|
    t.string :code, null: false
    t.string :sku, null: false
    t.bigint :quantity, null: false
    t.bigint :available, null: false
    t.date :expires_on, null: false
    t.index :code, unique: true
    t.index :sku
  end

  create_table :allocations, force: true do |t|
    t.date :ship_on, null: false
    t.string :status, null: false
    t.json :results, null: false
  end
end
