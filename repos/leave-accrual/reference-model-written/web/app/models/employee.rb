class Employee < ApplicationRecord
  has_many :bookings

  validates :start_on, presence: true
  validates :end_on, comparison: { greater_than_or_equal_to: :start_on }, if: -> { start_on && end_on }
  validates :annual, numericality: { only_integer: true, in: 0..200 }
  validates :week, format: /\A[01]{7}\z/

  # Days are YYYY-MM-DD strings throughout, as the engine reads and writes them. They sort in date order.

  def contract_covers?(first, last)
    start_on.iso8601 <= first && (end_on.nil? || last <= end_on.iso8601)
  end

  def working_days(first, last, holidays = Holiday.pluck(:day))
    LeaveEngine.call("working-days", first, last, week, dates: holidays)
  end

  # Runs the engine once for each year in which a booking starts, not once for each booking.
  def days_of_leave(holidays = Holiday.pluck(:day))
    bookings.active.map(&:span).group_by { |first, _last| first[0, 4] }.flat_map do |_year, spans|
      days = working_days(spans.map(&:first).min, spans.map(&:last).max, holidays)
      days.select { |day| spans.any? { |first, last| day.between?(first, last) } }
    end
  end

  # The five amounts, in half days.
  def balance(year, leave = days_of_leave)
    LeaveEngine.call("balance", start_on.iso8601, end_on&.iso8601 || "-", annual, week, year, dates: leave)
  end

  # Whether `leave` would leave a negative balance in any year that has a day of it.
  def overdrawn_by?(leave)
    years = leave.map { |day| day[0, 4].to_i }.uniq.sort
    years.any? { |year| balance(year, leave).fetch("remaining").negative? }
  end
end
