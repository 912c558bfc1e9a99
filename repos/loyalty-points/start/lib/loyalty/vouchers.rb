module Loyalty
  # Rewards that are paid for in points alone.
  class Vouchers
    PRICES = { coffee: 300, boot_fitting: 1200, climbing_wall: 2500, guided_walk: 6000 }.freeze

    Voucher = Struct.new(:code, :member, :reward, :draws, :state)

    def initialize
      @vouchers = {}
    end

    # Returns the voucher's code.
    def issue(member, reward)
      price = PRICES.fetch(reward) { raise NotFound, "no reward #{reward}" }
      code = format("V-%05d", @vouchers.size + 1)
      @vouchers[code] = Voucher.new(code, member, reward, member.wallet.spend(price, :spent, code), :open)
      code
    end

    def use(code)
      close(code, :used).reward
    end

    def cancel(code)
      voucher = close(code, :cancelled)
      voucher.member.wallet.put_back(voucher.draws, code)
      nil
    end

    def open_for(member)
      @vouchers.values.select { |voucher| voucher.member == member && voucher.state == :open }.map(&:code)
    end

    private

    def close(code, state)
      voucher = @vouchers.fetch(code) { raise NotFound, "no voucher #{code}" }
      raise Refused, "#{code} is #{voucher.state}" unless voucher.state == :open

      voucher.state = state
      voucher
    end
  end
end
