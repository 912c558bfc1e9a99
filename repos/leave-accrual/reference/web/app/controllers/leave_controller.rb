class LeaveController < ApplicationController
  def balance
    render json: employee.balance(params[:year].to_i).transform_values { |halves| halves / 2.0 }
  end

  def book
    booking = Booking.new(employee:, first_day: date_param(:first_day), last_day: date_param(:last_day))
    if (error = booking.refusal)
      render json: { error: }, status: 422
    else
      booking.save!
      render json: { id: booking.id, days: booking.working_days.size }, status: :created
    end
  end

  def cancel
    employee.bookings.find(params[:id]).update!(cancelled: true)
    head :no_content
  end

  private

  def employee
    @employee ||= Employee.find(params[:employee_id])
  end

  def date_param(name)
    text = params[name].to_s
    Date.iso8601(text) if text.match?(/\A\d{4}-\d{2}-\d{2}\z/)
  rescue Date::Error
    nil
  end
end
