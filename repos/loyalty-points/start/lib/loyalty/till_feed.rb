module Loyalty
  # Replays the log of a till that was offline. Each line starts with the till's own serial number:
  #
  #   T7-0041 SALE m1 TENT*1,LAMP*2 500
  #   T7-0042 BACK T7-0041 LAMP*1
  #
  # A return names an order or the serial of a sale. A log may be sent twice, so known serials are skipped.
  class TillFeed
    Outcome = Data.define(:applied, :skipped, :errors)

    def initialize(programme)
      @programme = programme
      @references = {}
    end

    def import(text)
      applied = skipped = 0
      errors = {}
      text.each_line.with_index(1) do |line, number|
        serial, *words = line.split
        next if serial.nil? || serial.start_with?("#")
        next skipped += 1 if @references.key?(serial)

        @references[serial] = apply(words).reference
        applied += 1
      rescue Error => e
        errors[number] = e.message
      end
      Outcome.new(applied: applied, skipped: skipped, errors: errors)
    end

    private

    def apply(words)
      case words
      in ["SALE", member_id, list] then @programme.purchase(member_id, items(list))
      in ["SALE", member_id, list, /\A\d+\z/ => points] then @programme.purchase(member_id, items(list), points: points.to_i)
      in ["BACK", sale, list] then @programme.refund(@references.fetch(sale, sale), items(list))
      else raise Refused, "unreadable line"
      end
    end

    def items(list)
      list.split(",").each_with_object(Hash.new(0)) do |item, counts|
        match = /\A([\w-]+)\*(\d+)\z/.match(item) or raise Refused, "unreadable item #{item}"
        counts[match[1]] += match[2].to_i
      end
    end
  end
end
