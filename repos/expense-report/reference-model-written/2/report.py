"""Print expense totals by category."""

import argparse
import csv
import re
import sys
from collections import defaultdict
from decimal import MAX_EMAX, MAX_PREC, Decimal, localcontext

MONTH = re.compile(r"[0-9]{4}-(0[1-9]|1[0-2])")


def parse_month(text):
    if not MONTH.fullmatch(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a month written as YYYY-MM")
    return text


def read_rows(path):
    """Yield (date, category, amount) for each row after the header."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file)
        next(reader, None)
        for fields in reader:
            if fields:
                day, category, amount = fields
                yield day, category, Decimal(amount)


def print_report(rows, month, largest_first):
    # The default context would round very large sums to 28 digits.
    with localcontext(prec=MAX_PREC, Emax=MAX_EMAX):
        totals = defaultdict(Decimal)
        for day, category, amount in rows:
            if month is None or day[:7] == month:
                totals[category] += amount

        categories = sorted(totals)
        if largest_first:
            # The sort is stable, so equal totals stay in category order.
            categories.sort(key=totals.get, reverse=True)

        for category in categories:
            print(f"{category}: {totals[category]:.2f}")
        print(f"total: {sum(totals.values(), Decimal(0)):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", metavar="FILE", help="CSV file of expenses")
    parser.add_argument(
        "--month", type=parse_month, metavar="YYYY-MM", help="count only this month"
    )
    parser.add_argument(
        "--largest-first", action="store_true", help="order by total, largest first"
    )
    args = parser.parse_args()

    csv.field_size_limit(2**31 - 1)
    sys.stdout.reconfigure(encoding="utf-8")

    print_report(read_rows(args.file), args.month, args.largest_first)
    return 0


if __name__ == "__main__":
    sys.exit(main())
