class Booking < ApplicationRecord
  belongs_to :employee

  scope :active, -> { where(cancelled: false) }

  def working_days
    @working_days ||= employee.working_days(first_day, last_day)
  end

  # Why this new booking cannot be stored, or nil if it can.
  def refusal
    return :invalid_dates unless first_day && last_day && first_day <= last_day
    return :outside_contract unless employee.employed_throughout?(first_day, last_day)
    return :overlap if employee.bookings.active.exists?(first_day: ..last_day, last_day: first_day..)
    return :no_working_days if working_days.empty?

    :insufficient_balance unless employee.can_afford?(working_days)
  end
end
