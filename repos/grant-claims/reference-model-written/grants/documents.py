"""Enters costs and corrections. Each is checked in full before any of it is entered."""

from collections.abc import Mapping
from datetime import date

from . import money
from .budgets import Budgets
from .errors import Refused
from .ledger import Ledger, prepare
from .models import Category, Cost, Grant
from .registry import Registry


def _require_eligible(cost: Cost, grant: Grant) -> None:
    if cost.incurred not in grant.term:
        raise Refused(f"{cost.document} was incurred outside the term of {grant.id}")


class Documents:
    def __init__(self, grants: Registry, ledger: Ledger, budgets: Budgets):
        self._grants = grants
        self._ledger = ledger
        self._budgets = budgets

    def cost(self, cost: Cost, amount: int, weights: Mapping[str, int], released: int = 0) -> None:
        """`released` is what the cost takes off a purchase order of its only grant."""
        self._ledger.require_new(cost.document)
        if cost.category is Category.SUBAWARD and not cost.payee:
            raise ValueError("a subaward needs its partner")
        postings = []
        for grant_id, share in money.split(amount, weights).items():
            grant = self._grants[grant_id]
            _require_eligible(cost, grant)
            posting = prepare(cost.document, cost, grant, cost.incurred, share)
            self._budgets.check(grant, cost.category, [posting], ordered=-released)
            postings.append(posting)
        self._ledger.enter(cost, postings)

    def credit(self, document: str, day: date, original: str, amount: int | None) -> None:
        cost, borne = self._to_correct(document, day, original)
        left = sum(borne.values())
        if amount is not None and amount > left:
            raise Refused(f"only {money.display(left)} of {original} is left")
        shares = money.split(amount or left, borne)
        postings = [prepare(document, cost, self._grants[name], day, -share) for name, share in shares.items()]
        self._ledger.enter(cost, postings)

    def transfer(self, document: str, day: date, original: str, source: Grant, target: Grant) -> None:
        cost, borne = self._to_correct(document, day, original)
        if source is target or source.id not in borne:
            raise Refused(f"{original} cannot go from {source.id} to {target.id}")
        _require_eligible(cost, target)
        leaving = prepare(document, cost, source, day, -borne[source.id])
        arriving = prepare(document, cost, target, day, borne[source.id])
        self._budgets.check(target, cost.category, [arriving])
        self._budgets.check_removal(source, leaving)
        self._ledger.enter(cost, [leaving, arriving])

    def _to_correct(self, document: str, day: date, original: str) -> tuple[Cost, dict[str, int]]:
        self._ledger.require_new(document)
        cost = self._ledger.cost(original)
        if day < cost.incurred:
            raise Refused(f"{document} is dated before the cost that it corrects")
        borne = self._ledger.borne(cost)
        if not borne:
            raise Refused(f"{original} has been credited in full")
        return cost, borne
