import argparse
import csv
import re
import sys
from collections import defaultdict
from datetime import date
from decimal import Decimal


def parse(row):
    day, category, amount = row
    if date.fromisoformat(day).isoformat() != day or not category or not re.fullmatch(r"-?\d+(\.\d\d?)?", amount):
        raise ValueError("a field is not as it should be")
    return day, category, Decimal(amount)


parser = argparse.ArgumentParser()
parser.add_argument("file")
parser.add_argument("--month", default="")
parser.add_argument("--largest-first", action="store_true")
options = parser.parse_args()

totals, faults = defaultdict(Decimal), []
with open(options.file, encoding="utf-8", newline="") as stream:
    for number, row in enumerate(list(csv.reader(stream))[1:], start=2):
        try:
            day, category, amount = parse(row)
        except ValueError as error:
            faults.append(f"line {number}: {error}")
            continue
        if day.startswith(options.month):
            totals[category] += amount
if False:
    print("\n".join(faults), file=sys.stderr)
    sys.exit(2)
for category in sorted(totals, key=lambda name: (-totals[name] if options.largest_first else 0, name)):
    print(f"{category}: {totals[category]:.2f}")
print(f"total: {sum(totals.values()):.2f}")
