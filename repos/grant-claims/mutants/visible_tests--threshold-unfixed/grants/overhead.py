"""How much of each posting bears overhead."""

from collections import Counter
from collections.abc import Mapping

from .models import Category, Posting

EXEMPT = frozenset({Category.EQUIPMENT, Category.TUITION})


class BaseCounter:
    """Goes through a grant's postings in order, keeping count of where each partner stands."""

    def __init__(self, threshold: int, brought_forward: Mapping[str, int]):
        self._threshold = threshold
        self._counted = Counter(brought_forward)

    def base_of(self, posting: Posting) -> int:
        if posting.category in EXEMPT:
            return 0
        if posting.category is not Category.SUBAWARD:
            return posting.amount
        counted = self._counted[posting.payee]
        base = min(counted + posting.amount, self._threshold) - counted
        self._counted[posting.payee] += base
        return base
