import argparse
import csv
from collections import defaultdict
from decimal import Decimal

parser = argparse.ArgumentParser()
parser.add_argument("file")
parser.add_argument("--month", default="")
parser.add_argument("--largest-first", action="store_true")
options = parser.parse_args()

totals = defaultdict(Decimal)
with open(options.file, encoding="utf-8", newline="") as stream:
    for row in csv.DictReader(stream):
        if row["date"].startswith(options.month):
            totals[row["category"]] += Decimal(row["amount"])
for category in sorted(totals, key=lambda name: (-totals[name] if options.largest_first else 0, name)):
    print(f"{category}: {totals[category]:.2f}")
print(f"total: {sum(totals.values()):.2f}")
