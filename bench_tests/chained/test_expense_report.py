"""Three steps on one small command. Each must keep what the earlier ones did."""

import pytest


def checks(names):
    return {name: f"python3 check.py {name}" for name in names.split()}


READS = checks("totals exact quoted empty")
FILTERS = checks("month empty_month order largest")
REFUSES = checks("bad_rows bad_elsewhere")


@pytest.mark.official
@pytest.mark.case("expense-report", family="chained", language="python", files=["report.py"], steps=3, separate=True)
def test_expense_report(delivery, judge):
    judge.accept(delivery)
    judge.checklists("checks", READS, READS | FILTERS, READS | FILTERS | REFUSES)
