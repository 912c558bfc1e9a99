class LeaveController < ApplicationController
  def balance
    head :not_implemented # GAP
  end

  def book
    head :not_implemented # GAP
  end

  def cancel
    head :not_implemented # GAP
  end
end
