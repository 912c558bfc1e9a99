module Admissions
  # Files the paper forms that the post room has typed up. Blank lines part the forms:
  #
  #   Child: c41
  #   Choices: ASH, birch
  #
  # A form that cannot be filed does not stop the others.
  class Intake
    Outcome = Data.define(:filed, :rejected)
    FIELDS = %w[child choices].freeze

    def initialize(office)
      @office = office
    end

    # `filed` has the application numbers, and `rejected` the reasons by the form's place in the batch.
    def import(text)
      outcome = Outcome.new(filed: [], rejected: {})
      text.strip.split(/\n\s*\n/).each.with_index(1) do |form, place|
        fields = parse(form)
        outcome.filed << @office.apply(fields["child"], fields["choices"].split(",").map { |code| code.strip.upcase })
      rescue Error => e
        outcome.rejected[place] = e.message
      end
      outcome
    end

    private

    def parse(form)
      fields = form.lines.each_with_object({}) do |line, found|
        label, colon, value = line.partition(":").map(&:strip)
        raise Refused, "unreadable line: #{line.strip}" if colon.empty?
        raise Refused, "#{label} is given twice" if found.key?(label.downcase)

        found[label.downcase] = value
      end
      missing = FIELDS - fields.keys
      raise Refused, "missing: #{missing.join(', ')}" if missing.any?

      fields
    end
  end
end
