"""What the funders have paid, set against the oldest claims first."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from .claims import Claim

# A funder has this long after the end of a period to pay for it.
PAYMENT_TERMS = timedelta(days=60)


class Debt(NamedTuple):
    period: int
    amount: int
    days_late: int


class Receipts:
    def __init__(self):
        self._received: Counter[str] = Counter()

    def add(self, grant: str, amount: int) -> None:
        """A funder may pay in advance."""
        self._received[grant] += amount

    def unpaid(self, grant: str, claims: Sequence[Claim], today: date) -> list[Debt]:
        """A claim with a negative total counts as a payment."""
        available = self._received[grant] - sum(min(claim.total, 0) for claim in claims)
        debts = []
        for claim in claims:
            covered = min(available, max(claim.total, 0))
            available -= covered
            if covered < claim.total:
                late = today - claim.period.last - PAYMENT_TERMS
                debts.append(Debt(claim.period.number, claim.total - covered, max(late.days, 0)))
        return debts
