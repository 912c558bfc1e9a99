"""How much of each posting bears overhead."""

from collections import Counter
from collections.abc import Mapping

from .models import Category, Posting

EXEMPT = frozenset({Category.EQUIPMENT, Category.TUITION})


class BaseCounter:
    """Goes through a grant's postings in order, keeping count of where each partner stands."""

    def __init__(self, threshold: int, brought_forward: Mapping[str, int]):
        """`brought_forward` has each partner's net subawards so far, with any part above the threshold."""
        self._threshold = threshold
        self._net = Counter(brought_forward)

    def base_of(self, posting: Posting) -> int:
        if posting.category in EXEMPT:
            return 0
        if posting.category is not Category.SUBAWARD:
            return posting.amount
        before = self._net[posting.payee]
        after = before + posting.amount
        self._net[posting.payee] = after
        return min(after, self._threshold) - min(before, self._threshold)
