class Booking < ApplicationRecord
  # The message is the API's error code.
  class Refused < StandardError; end

  DAY_FORMAT = /\A\d{4}-\d{2}-\d{2}\z/

  belongs_to :employee

  scope :active, -> { where(cancelled: false) }

  class << self
    # Stores a booking, and returns it with its number of working days. Raises Refused if a rule forbids it.
    def place!(employee, first, last)
      first_day = parse_day(first)
      last_day = parse_day(last)
      raise Refused, "invalid_dates" unless first_day && last_day && first_day <= last_day
      raise Refused, "outside_contract" unless employee.contract_covers?(first, last)

      one_at_a_time do
        raise Refused, "overlap" if employee.bookings.active.where("first_day <= ? AND last_day >= ?", last, first).exists?

        holidays = Holiday.pluck(:day)
        days = employee.working_days(first, last, holidays)
        raise Refused, "no_working_days" if days.empty?
        raise Refused, "insufficient_balance" if employee.overdrawn_by?(employee.days_of_leave(holidays) + days)

        [create!(employee:, first_day:, last_day:), days.size]
      end
    end

    private

    def parse_day(text)
      return unless text.is_a?(String) && text.valid_encoding? && DAY_FORMAT.match?(text)

      year, month, day = text.split("-").map(&:to_i)
      return unless year.positive? && Date.valid_date?(year, month, day, Date::GREGORIAN)

      Date.new(year, month, day, Date::GREGORIAN)
    end

    # Keeps other threads and processes from booking between our checks and our insert. SQLite has no row
    # locks, and holding its write lock while the engine runs would stall every other write.
    def one_at_a_time(&block)
      path = Rails.root.join("#{connection_db_config.database}.bookings.lock")
      File.open(path, File::RDWR | File::CREAT, 0o644) do |file|
        file.flock(File::LOCK_EX)
        uncached(&block)
      end
    end
  end

  # The first and last day as stored. Casting would read days before October 1582 as Julian.
  def span
    [first_day_before_type_cast.to_s, last_day_before_type_cast.to_s]
  end

  def cancel!
    update!(cancelled: true)
  end
end
