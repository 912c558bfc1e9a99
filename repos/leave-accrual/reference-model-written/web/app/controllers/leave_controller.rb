class LeaveController < ApplicationController
  def balance
    half_days = employee.balance(params[:year].to_i)
    render json: half_days.transform_values { |amount| in_days(amount) }
  end

  def book
    booking, days = Booking.place!(employee, params[:first_day], params[:last_day])
    render json: { id: booking.id, days: }, status: :created
  rescue Booking::Refused => e
    render json: { error: e.message }, status: 422
  end

  def cancel
    employee.bookings.find(params[:id]).cancel!
    head :no_content
  end

  private

  def employee
    @employee ||= Employee.find(params[:employee_id])
  end

  def in_days(half_days)
    half_days.even? ? half_days / 2 : half_days / 2.0
  end
end
