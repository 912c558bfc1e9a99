class Holiday < ApplicationRecord
  validates :day, presence: true
end
