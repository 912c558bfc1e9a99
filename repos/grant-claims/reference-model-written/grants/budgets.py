"""What a grant has left, and the limits on spending it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .claims import Claims
from .errors import OverBudget, Refused
from .ledger import Ledger
from .models import Category, Grant, Posting
from .purchases import Purchases


@dataclass(frozen=True)
class Standing:
    spent: Mapping[Category, int]
    committed: Mapping[Category, int]
    overhead: int
    award: int

    def used(self, category: Category) -> int:
        return self.spent[category] + self.committed[category]

    @property
    def left(self) -> int:
        return self.award - self.overhead - sum(map(self.used, Category))


def _limit(budget: int) -> int:
    return budget + budget // 10


class Budgets:
    def __init__(self, ledger: Ledger, purchases: Purchases, claims: Claims):
        self._ledger = ledger
        self._purchases = purchases
        self._claims = claims

    def standing(self, grant: Grant, proposed: Sequence[Posting] = (), ordered: Mapping | None = None) -> Standing:
        """As it would be with the proposed postings, and these changes to its open orders."""
        postings = [*self._ledger.postings(grant), *proposed]
        spent = Counter()
        for posting in postings:
            spent[posting.category] += posting.amount
        committed = self._purchases.committed(grant.id)
        committed.update(ordered or {})
        overhead = sum(claim.overhead for claim in self._claims.outlook(grant, postings))
        return Standing(spent, committed, overhead, grant.award)

    def check(self, grant: Grant, category: Category, proposed: Sequence[Posting] = (), ordered: int = 0) -> None:
        standing = self.standing(grant, proposed, {category: ordered})
        excess = standing.used(category) - _limit(grant.budget.get(category, 0))
        if excess > 0:
            raise OverBudget(grant.id, f"the {category} budget", excess)
        if standing.left < 0:
            raise OverBudget(grant.id, "the award", -standing.left)

    def check_removal(self, grant: Grant, leaving: Posting) -> None:
        """Taking a subaward away can raise the overhead, by changing which later postings are in the base."""
        left = self.standing(grant, [leaving]).left
        if left < 0 and left < self.standing(grant).left:
            raise OverBudget(grant.id, "the award", -left)

    def move(self, grant: Grant, source: Category, target: Category, amount: int) -> None:
        if source == target:
            raise ValueError("budget moves between two categories")
        remaining = grant.budget.get(source, 0) - amount
        if remaining < 0:
            raise Refused(f"{grant.id} has less than that for {source}")
        excess = self.standing(grant).used(source) - _limit(remaining)
        if excess > 0:
            raise OverBudget(grant.id, f"the {source} budget", excess)
        grant.budget[source] = remaining
        grant.budget[target] = grant.budget.get(target, 0) + amount
