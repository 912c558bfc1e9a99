class AdminController < ApplicationController
  wrap_parameters false

  def create_employee
    store Employee.new(params.permit(:start_on, :end_on, :annual, :week))
  end

  def create_holiday
    store Holiday.new(params.permit(:day))
  end

  private

  def store(record)
    if record.save
      render json: { id: record.id }, status: :created
    else
      render json: { errors: record.errors.full_messages }, status: 422
    end
  end
end
