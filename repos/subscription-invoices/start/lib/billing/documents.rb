module Billing
  # Positions count from 1.
  InvoiceLine = Data.define(:position, :product, :quantity, :rate, :amount, :discount) do
    def net
      amount - discount
    end
  end

  # The position is that of the invoice line being credited.
  CreditLine = Data.define(:position, :product, :quantity, :rate, :net)

  TaxRow = Data.define(:rate, :base, :amount)

  Payment = Data.define(:customer_id, :amount, :date)

  module Totals
    def net
      lines.sum(&:net)
    end

    def tax
      taxes.sum(&:amount)
    end

    def total
      net + tax
    end
  end

  Invoice = Data.define(:number, :customer_id, :date, :lines, :taxes) do
    include Totals

    def title
      "Invoice #{number}"
    end

    def discount
      lines.sum(&:discount)
    end

    def line(position)
      lines.find { |line| line.position == position } || raise(Error, "#{number} has no line #{position}")
    end
  end

  CreditNote = Data.define(:number, :invoice_number, :customer_id, :date, :lines, :taxes) do
    include Totals

    def title
      "Credit note #{number} for #{invoice_number}"
    end
  end
end
