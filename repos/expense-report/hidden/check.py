"""python3 check.py NAME exits with 0 if report.py, run as a user would run it, meets that check."""

import subprocess
import sys
import tempfile

ROWS = ["2026-01-31,travel,10.5", "2026-02-01,food,7", "2026-02-28,travel,-0.25", "2026-02-09,Rent,7.00"]
BAD = ["2026-02-30,food,1", "2026-02-01,food,2", "2026-02-01,food,1.234", "2026-02-01,,1", "2026-02-01,food", "20260201,a,1"]
ALSO_BAD = ["2026-02-01,food,1,2", "2026-2-1,food,1", "2026-02-01,food,", "2024-02-29,food,-1", '2026-02-01,food,"1,000"',
            "2025-02-29,food,1", "2026-02-01,food,1x"]
SIGNED = ["2026-01-01,refund,-1200", "2026-01-01,loan,-5", "2026-01-02,loan,5", "2026-01-02,tea,3", "2026-01-02,tea,3"]


def report(rows, *before, after=()):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".csv") as file:
        file.write("".join(f"{row}\n" for row in ["date,category,amount", *rows]))
        file.flush()
        return subprocess.run([sys.executable, "report.py", *before, file.name, *after], capture_output=True, text=True)


def prints(lines, *arguments, **options):
    done = report(*arguments, **options)
    return (done.returncode, done.stdout.splitlines()) == (0, lines)


def refuses(numbers, *arguments):
    done = report(*arguments)
    named = [line.partition(":")[0] for line in done.stderr.splitlines()]
    return (done.returncode, done.stdout, sorted(named)) == (2, "", [f"line {number}" for number in numbers])


CHECKS = {
    "totals": lambda: prints(["Rent: 7.00", "food: 7.00", "travel: 10.25", "total: 24.25"], ROWS)
    and prints(["loan: 0.00", "refund: -1200.00", "tea: 6.00", "total: -1194.00"], SIGNED),
    "exact": lambda: prints(
        ["a: 90071992547409931.02", "total: 90071992547409931.02"], ["2026-01-01,a,90071992547409931.01", "2026-01-01,a,0.01"]
    ),
    "quoted": lambda: prints(["café, bar: -0.50", "total: -0.50"], ['2026-01-01,"café, bar",-0.5']),
    "empty": lambda: prints(["total: 0.00"], []),
    "month": lambda: prints(["travel: 10.50", "total: 10.50"], ROWS, "--month", "2026-01"),
    "empty_month": lambda: prints(["total: 0.00"], ROWS, after=["--month", "2025-02"]),
    "order": lambda: prints(
        ["Rent: 7.00", "food: 7.00", "travel: -0.25", "total: 13.75"], ROWS, "--largest-first", after=["--month", "2026-02"]
    ),
    "largest": lambda: prints(["travel: 10.25", "Rent: 7.00", "food: 7.00", "total: 24.25"], ROWS, "--largest-first")
    and prints(["tea: 6.00", "loan: 0.00", "refund: -1200.00", "total: -1194.00"], SIGNED, after=["--largest-first"]),
    "bad_rows": lambda: refuses([2, 4, 5, 6, 7], BAD) and refuses([2, 3, 4, 6, 7, 8], ALSO_BAD),
    "bad_elsewhere": lambda: refuses([6], [*ROWS, "2025-01-01,food,NaN"], "--month", "2026-02"),
}
sys.exit(not CHECKS[sys.argv[1]]())
