module Billing
  # Everything issued or received, in order.
  class Ledger
    def initialize
      @invoices = {}
      @notes = []
      @payments = []
    end

    def next_invoice_number
      format("INV-%04d", @invoices.size + 1)
    end

    def next_note_number
      format("CN-%04d", @notes.size + 1)
    end

    def add_invoice(invoice)
      @invoices[invoice.number] = invoice
    end

    def add_note(note)
      @notes << note
      note
    end

    def add_payment(payment)
      @payments << payment
      payment
    end

    def invoice(number)
      @invoices.fetch(number) { raise Error, "unknown invoice #{number}" }
    end

    def notes_for(number)
      @notes.select { |note| note.invoice_number == number }
    end

    def balance(customer_id)
      billed = documents.select { |document| document.customer_id == customer_id }.sum(&:total)
      paid = @payments.select { |payment| payment.customer_id == customer_id }.sum(&:amount)
      billed - paid
    end

    # Adds up the tax rows as they were issued.
    def tax_return(dates)
      rows = documents.select { |document| dates.cover?(document.date) }.flat_map(&:taxes)
      rows.group_by(&:rate).sort_by(&:first).map do |rate, group|
        TaxRow.new(rate: rate, base: group.sum(&:base), amount: group.sum(&:amount))
      end
    end

    private

    def documents
      @invoices.values + @notes
    end
  end
end
