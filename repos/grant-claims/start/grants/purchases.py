"""Purchase orders, which hold budget until their invoices come."""

from collections import Counter
from dataclasses import dataclass

from .errors import NotFound, Refused
from .models import Category


@dataclass
class PurchaseOrder:
    number: str
    grant: str
    category: Category
    outstanding: int

    def released_by(self, invoiced: int, final: bool) -> int:
        """An invoice may be for more than is outstanding. A final one releases all the rest."""
        return self.outstanding if final else min(invoiced, self.outstanding)


class Purchases:
    def __init__(self):
        self._orders: dict[str, PurchaseOrder] = {}

    def require_new(self, number: str) -> None:
        if number in self._orders:
            raise Refused(f"order {number} has been placed before")

    def add(self, order: PurchaseOrder) -> None:
        self._orders[order.number] = order

    def get_open(self, number: str) -> PurchaseOrder:
        if number not in self._orders:
            raise NotFound(f"there is no order {number}")
        if not self._orders[number].outstanding:
            raise Refused(f"order {number} is closed")
        return self._orders[number]

    def committed(self, grant: str) -> Counter[Category]:
        totals = Counter()
        for order in self._orders.values():
            if order.grant == grant:
                totals[order.category] += order.outstanding
        return totals
