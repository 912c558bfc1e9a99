module Billing
  # The plain-text copy that goes out by email.
  module Printer
    LABEL_WIDTH = 36
    AMOUNT_WIDTH = 12

    class << self
      def text(document)
        [
          document.title,
          document.date.iso8601,
          *document.lines.map { |line| row("#{line.quantity} x #{line.product.name}", line.net) },
          row("Net", document.net),
          *document.taxes.map { |tax| row("Tax #{percentage(tax.rate)} of #{money(tax.base)}", tax.amount) },
          row("Total", document.total)
        ].join("\n")
      end

      def money(cents)
        whole, part = cents.abs.divmod(100)
        format("%s%d.%02d", cents.negative? ? "-" : "", whole, part)
      end

      private

      def percentage(rate)
        format("%g%%", rate.to_f)
      end

      def row(label, cents)
        label.ljust(LABEL_WIDTH) + money(cents).rjust(AMOUNT_WIDTH)
      end
    end
  end
end
