module Galley
  # The papers that are pinned up in the kitchen.
  class Sheets
    def initialize(catalog)
      @catalog = catalog
    end

    def prep(day)
      rows = day.prep.flat_map do |task|
        ["#{task.code}: #{show(task.code, task.amount)}", *weighing(@catalog.recipe(task.code), task.batches)]
      end
      page("Prep for #{heading(day.date)}", rows, "#{day.minutes} minutes' work")
    end

    def orders(day)
      rows = day.purchases.group_by(&:supplier).sort_by(&:first).flat_map do |supplier, purchases|
        [supplier, *purchases.map { |purchase| order_row(purchase) }]
      end
      page("Orders for #{heading(day.date)}", rows, "Total #{money(day.spend)}")
    end

    private

    def weighing(recipe, batches)
      recipe.lines.map { |line| format("  %10s  %s", show(line.code, line.amount * batches), line.code) }
    end

    def order_row(purchase)
      pack = show(purchase.code, purchase.amount / purchase.packs)
      format("  %3d x %-9s %-16s %9s", purchase.packs, pack, purchase.code, money(purchase.cents))
    end

    def page(title, rows, footer)
      [title, "=" * title.size, *(rows.empty? ? ["Nothing."] : [*rows, footer])].join("\n")
    end

    def heading(date) = date.strftime("%A %-d %B")
    def money(cents) = format("%d.%02d", *cents.divmod(100))
    def show(code, amount) = Quantity.new(amount, @catalog.fetch(code).dimension).to_s
  end
end
