class Employee < ApplicationRecord
  has_many :bookings

  validates :start_on, presence: true
  validates :end_on, comparison: { greater_than_or_equal_to: :start_on }, if: -> { start_on && end_on }
  validates :annual, numericality: { only_integer: true, in: 0..200 }
  validates :week, format: /\A[01]{7}\z/

  # GAP: days of leave and balances, from LeaveEngine.
end
