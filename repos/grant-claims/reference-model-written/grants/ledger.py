"""All postings, in the order in which they were entered. None is ever changed or removed."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date

from .errors import NotFound, Refused
from .models import Cost, Grant, Posting


def prepare(document: str, cost: Cost, grant: Grant, day: date, amount: int) -> Posting:
    """A posting for a document that is dated `day`. It counts for nothing until it is entered."""
    return Posting(
        document=document,
        cost=cost.document,
        grant=grant.id,
        period=grant.term.holding(grant.term.open_date(day)).number,
        incurred=cost.incurred,
        category=cost.category,
        payee=cost.payee,
        amount=amount,
    )


class Ledger:
    def __init__(self):
        self._costs: dict[str, Cost] = {}
        self._documents: set[str] = set()
        self._by_grant: dict[str, list[Posting]] = defaultdict(list)
        self._by_cost: dict[str, list[Posting]] = defaultdict(list)

    def require_new(self, document: str) -> None:
        if document in self._documents:
            raise Refused(f"{document} has been entered before")

    def enter(self, cost: Cost, postings: Iterable[Posting]) -> None:
        self._costs[cost.document] = cost
        for posting in postings:
            self._documents.add(posting.document)
            self._by_grant[posting.grant].append(posting)
            self._by_cost[posting.cost].append(posting)

    def cost(self, document: str) -> Cost:
        if document not in self._costs:
            raise NotFound(f"there is no cost {document}")
        return self._costs[document]

    def postings(self, grant: Grant) -> list[Posting]:
        return list(self._by_grant[grant.id])

    def borne(self, cost: Cost) -> dict[str, int]:
        """What is left of a cost on each grant that bears any of it."""
        totals = Counter()
        for posting in self._by_cost[cost.document]:
            totals[posting.grant] += posting.amount
        return dict(+totals)
