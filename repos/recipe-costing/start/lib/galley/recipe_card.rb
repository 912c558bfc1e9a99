module Galley
  # Reads a recipe as the chefs write it:
  #
  #   gravy: makes 2 l, keeps 3 days, 40 minutes
  #   - 2.5 l beef-stock
  #   - 4 tbsp flour
  #   Any other line is method, and is ignored.
  class RecipeCard
    HEADING = /\A(?<code>[\w-]+):\s*(?<facts>.+)\z/
    LINE = /\A-\s*(?<quantity>.+)\s+(?<code>[\w-]+)\z/

    attr_reader :code

    def initialize(text)
      heading, *@body = text.lines.map(&:strip).reject(&:empty?)
      match = HEADING.match(heading) or raise Invalid, "a card starts with its code and a colon"
      @code = match[:code]
      @facts = match[:facts].split(",").to_h { |fact| read_fact(fact.strip) }
      raise Invalid, "#{code} does not say what it makes" unless @facts.key?(:makes)
    end

    def terms
      @facts.merge(lines: @body.grep(/\A-/).map { |line| read_line(line) })
    end

    private

    def read_fact(fact)
      case fact
      when /\Amakes (.+)\z/ then [:makes, Regexp.last_match(1)]
      when /\Akeeps (\d+) days?\z/ then [:keeps, Regexp.last_match(1).to_i]
      when /\A(\d+) minutes?\z/ then [:minutes, Regexp.last_match(1).to_i]
      else raise Invalid, "unreadable heading: #{fact}"
      end
    end

    def read_line(line)
      match = LINE.match(line) or raise Invalid, "unreadable line: #{line}"
      [match[:code], match[:quantity]]
    end
  end
end
