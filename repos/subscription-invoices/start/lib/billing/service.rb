module Billing
  class Service
    def initialize
      @customers = {}
      @ledger = Ledger.new
    end

    def add_customer(id, region:, exempt: false)
      raise Error, "customer #{id} exists" if @customers.key?(id)
      raise Error, "unknown region #{region}" unless Catalog.region?(region)

      @customers[id] = Customer.new(id: id, region: region, exempt: exempt)
    end

    # Issues an invoice dated the first day of the period. Pricing describes the items.
    def invoice(customer_id, items, period:, coupons: [])
      priced = Pricing.new(customer(customer_id), period).lines(items)
      lines = Discounts.new(coupons).apply(priced)
      invoice = Invoice.new(
        number: @ledger.next_invoice_number,
        customer_id: customer_id,
        date: period.first,
        lines: lines.freeze,
        taxes: Tax.rows(lines).freeze
      )
      @ledger.add_invoice(invoice)
    end

    # Issues a credit note. Units are given by line position, as in { 1 => 2, 3 => 1 }.
    def credit(invoice_number, units, date:)
      raise Error, "a credit note cannot predate its invoice" if date < @ledger.invoice(invoice_number).date

      @ledger.add_note(issuer(invoice_number).issue(units, number: @ledger.next_note_number, date: date))
    end

    # Credits all that is left of the invoice.
    def cancel(invoice_number, date:)
      credit(invoice_number, issuer(invoice_number).remaining, date: date)
    end

    def pay(customer_id, amount, date:)
      raise Error, "a payment must be a positive number of cents" unless amount.is_a?(Integer) && amount.positive?

      @ledger.add_payment(Payment.new(customer_id: customer(customer_id).id, amount: amount, date: date))
    end

    def balance(customer_id)
      @ledger.balance(customer(customer_id).id)
    end

    def tax_return(dates)
      @ledger.tax_return(dates)
    end

    def text(document)
      Printer.text(document)
    end

    private

    def customer(id)
      @customers.fetch(id) { raise Error, "unknown customer #{id}" }
    end

    def issuer(invoice_number)
      CreditIssuer.new(@ledger.invoice(invoice_number), @ledger.notes_for(invoice_number))
    end
  end
end
