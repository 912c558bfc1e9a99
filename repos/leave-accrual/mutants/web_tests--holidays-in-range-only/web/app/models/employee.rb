class Employee < ApplicationRecord
  has_many :bookings

  validates :start_on, presence: true
  validates :end_on, comparison: { greater_than_or_equal_to: :start_on }, if: -> { start_on && end_on }
  validates :annual, numericality: { only_integer: true, in: 0..200 }
  validates :week, format: /\A[01]{7}\z/

  def employed_throughout?(first, last)
    start_on <= first && (end_on.nil? || last <= end_on)
  end

  def working_days(first, last)
    holidays = Holiday.where(day: first..last).pluck(:day)
    LeaveEngine.call("working-days", first, last, week, dates: holidays).map { |day| Date.iso8601(day) }
  end

  def days_of_leave
    bookings.active.flat_map { |booking| working_days(booking.first_day, booking.last_day) }
  end

  # In half days.
  def balance(year, leave = days_of_leave)
    LeaveEngine.call("balance", start_on, end_on || "-", annual, week, year, dates: leave)
  end

  def can_afford?(days)
    leave = days_of_leave + days
    leave.map(&:year).uniq.none? { |year| balance(year, leave).fetch("remaining").negative? }
  end
end
