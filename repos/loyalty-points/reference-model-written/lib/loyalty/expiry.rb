module Loyalty
  # Lots by their last day, so that the overnight job need not open every wallet.
  class Expiry
    def initialize
      @diary = Hash.new { |diary, day| diary[day] = [] }
    end

    def watch(wallet, lot)
      @diary[lot.last_day] << [wallet, lot]
    end

    def run(today)
      @diary.keys.select { |day| day < today }.sort.each do |day|
        @diary.delete(day).each { |wallet, lot| wallet.lapse(lot, on: day + 1) }
      end
    end

    # Points that will lapse unless they are used by the given day, by member.
    def at_risk(by)
      watched = @diary.select { |day, _| day <= by }.values.flatten(1)
      watched.each_with_object(Hash.new(0)) do |(wallet, lot), totals|
        totals[wallet.member_id] += lot.left unless lot.empty?
      end
    end
  end
end
