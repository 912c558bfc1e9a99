"""Print expense totals by category."""

import argparse
import csv
import sys
from collections import defaultdict
from decimal import MAX_EMAX, MAX_PREC, Decimal, localcontext


def read_rows(path):
    """Yield (date, category, amount) for each row after the header."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file)
        next(reader, None)
        for fields in reader:
            if fields:
                day, category, amount = fields
                yield day, category, Decimal(amount)


def print_report(rows):
    # The default context would round very large sums to 28 digits.
    with localcontext(prec=MAX_PREC, Emax=MAX_EMAX):
        totals = defaultdict(Decimal)
        for _, category, amount in rows:
            totals[category] += amount

        for category in sorted(totals):
            print(f"{category}: {totals[category]:.2f}")
        print(f"total: {sum(totals.values(), Decimal(0)):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", metavar="FILE", help="CSV file of expenses")
    args = parser.parse_args()

    csv.field_size_limit(2**31 - 1)
    sys.stdout.reconfigure(encoding="utf-8")

    print_report(read_rows(args.file))
    return 0


if __name__ == "__main__":
    sys.exit(main())
