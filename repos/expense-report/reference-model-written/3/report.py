"""Print expense totals by category."""

import argparse
import csv
import re
import sys
from collections import defaultdict
from datetime import date
from decimal import MAX_EMAX, MAX_PREC, Decimal, localcontext

MONTH = re.compile(r"[0-9]{4}-(0[1-9]|1[0-2])")
DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
AMOUNT = re.compile(r"[+-]?([0-9]+(\.[0-9]{1,2})?|\.[0-9]{1,2})")


def parse_month(text):
    if not MONTH.fullmatch(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a month written as YYYY-MM")
    return text


def is_real_day(text):
    # fromisoformat alone would also accept forms such as 20240131.
    if not DATE.fullmatch(text):
        return False
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True


def parse_row(line):
    """Return (date, category, amount), or raise ValueError for a bad row."""
    try:
        fields = next(csv.reader([line], strict=True), [])
    except csv.Error as error:
        raise ValueError(f"malformed CSV: {error}") from error
    if len(fields) != 3:
        raise ValueError(f"expected 3 fields, found {len(fields)}")

    day, category, amount = fields
    problems = []
    if not is_real_day(day):
        problems.append(f"date {day!r} is not a real day written as YYYY-MM-DD")
    if not category:
        problems.append("category is empty")
    if not AMOUNT.fullmatch(amount):
        problems.append(f"amount {amount!r} is not a number with at most two decimals")
    if problems:
        raise ValueError("; ".join(problems))
    return day, category, Decimal(amount)


def read_rows(path):
    """Return the good rows, and one error message for each bad row."""
    rows = []
    errors = []
    with open(path, encoding="utf-8-sig", newline="") as file:
        next(file, None)
        # Parse each line alone, so an unclosed quote cannot swallow later rows.
        for number, line in enumerate(file, start=2):
            try:
                rows.append(parse_row(line))
            except ValueError as error:
                errors.append(f"line {number}: {error}")
    return rows, errors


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

    rows, errors = read_rows(args.file)
    if errors:
        print("\n".join(errors), file=sys.stderr)
        return 2

    print_report(rows, args.month, args.largest_first)
    return 0


if __name__ == "__main__":
    sys.exit(main())
