class Booking < ApplicationRecord
  belongs_to :employee

  # GAP: the rules for a new booking.
end
