"""The grants that the office looks after."""

from collections.abc import Mapping

from . import money
from .errors import NotFound, Refused
from .models import Category, Grant
from .periods import Term
from .rates import Rates


class Registry:
    def __init__(self):
        self._grants: dict[str, Grant] = {}

    def __getitem__(self, grant_id: str) -> Grant:
        if grant_id not in self._grants:
            raise NotFound(f"there is no grant {grant_id}")
        return self._grants[grant_id]

    def add(self, grant_id: str, term: Term, rates: Rates, award: int, budget: Mapping[str, int], threshold: int):
        if grant_id in self._grants:
            raise Refused(f"there is already a grant {grant_id}")
        for amount in (award, threshold, *budget.values()):
            money.require_positive(amount)
        if sum(budget.values()) > award:
            raise ValueError("the budget comes to more than the award")
        by_category = {Category(name): amount for name, amount in budget.items()}
        self._grants[grant_id] = Grant(grant_id, term, rates, award, by_category, threshold)
