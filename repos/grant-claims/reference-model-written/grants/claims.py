"""What is claimed from the funder for each period."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from types import MappingProxyType
from typing import NamedTuple

from . import money
from .models import Category, Grant, Posting
from .overhead import BaseCounter
from .periods import Period


class RateLine(NamedTuple):
    percent: Decimal
    base: int
    overhead: int


class PartnerLine(NamedTuple):
    partner: str
    paid: int
    base: int


@dataclass(frozen=True)
class Claim:
    """All its figures are for its own period. A category, rate or partner with nothing to show is left out."""

    grant: str
    period: Period
    direct: Mapping[Category, int]
    rates: tuple[RateLine, ...]
    partners: tuple[PartnerLine, ...]

    @property
    def overhead(self) -> int:
        return sum(line.overhead for line in self.rates)

    @property
    def total(self) -> int:
        return sum(self.direct.values()) + self.overhead


def _brought_forward(earlier: Iterable[Claim]) -> Counter[str]:
    totals = Counter()
    for claim in earlier:
        for line in claim.partners:
            totals[line.partner] += line.paid
    return totals


def _draw_up(grant: Grant, period: Period, postings: Iterable[Posting], earlier: Sequence[Claim]) -> Claim:
    counter = BaseCounter(grant.threshold, _brought_forward(earlier))
    direct, by_rate, paid, by_partner = Counter(), Counter(), Counter(), Counter()
    for posting in postings:
        base = counter.base_of(posting)
        direct[posting.category] += posting.amount
        by_rate[grant.rates.on(posting.incurred)] += base
        if posting.category is Category.SUBAWARD:
            paid[posting.payee] += posting.amount
            by_partner[posting.payee] += base
    return Claim(
        grant.id,
        period,
        MappingProxyType({category: direct[category] for category in Category if direct[category]}),
        tuple(RateLine(rate, base, money.percent_of(base, rate)) for rate, base in sorted(by_rate.items()) if base),
        tuple(PartnerLine(name, paid[name], by_partner[name]) for name in sorted(paid) if paid[name]),
    )


class Claims:
    def __init__(self):
        self._made: dict[str, list[Claim]] = defaultdict(list)

    def made(self, grant: Grant) -> list[Claim]:
        return list(self._made[grant.id])

    def outlook(self, grant: Grant, postings: Sequence[Posting]) -> list[Claim]:
        """One for every period: the claims that have been made, and then drafts. Postings come as they were entered."""
        claims = self.made(grant)
        for period in grant.term.periods[len(claims) :]:
            own = [posting for posting in postings if posting.period == period.number]
            claims.append(_draw_up(grant, period, own, claims))
        return claims

    def make(self, grant: Grant, postings: Sequence[Posting]) -> Claim:
        claim = self.outlook(grant, postings)[grant.term.first_open().number - 1]
        grant.term.close()
        self._made[grant.id].append(claim)
        return claim
