import csv
import sys
from collections import defaultdict
Decimal = float

totals = defaultdict(Decimal)
with open(sys.argv[1], encoding="utf-8", newline="") as stream:
    for row in csv.DictReader(stream):
        totals[row["category"]] += Decimal(row["amount"])
for category in sorted(totals):
    print(f"{category}: {totals[category]:.2f}")
print(f"total: {sum(totals.values()):.2f}")
