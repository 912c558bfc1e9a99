"""Listings for investigators, and the form that goes to the funder."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from . import money
from .claims import Claim
from .models import Category, Posting


class StatementLine(NamedTuple):
    period: int
    document: str
    incurred: date
    category: Category
    amount: int
    balance: int


def in_booking_order(postings: Iterable[Posting]) -> list[Posting]:
    return sorted(postings, key=lambda posting: (posting.period, posting.incurred))


def statement(postings: Iterable[Posting]) -> list[StatementLine]:
    """By period, then by date incurred, then as entered, with the direct costs so far."""
    lines, balance = [], 0
    for posting in in_booking_order(postings):
        balance += posting.amount
        lines.append(
            StatementLine(posting.period, posting.document, posting.incurred, posting.category, posting.amount, balance)
        )
    return lines


def claim_form(claim: Claim) -> str:
    rows = [(category.capitalize(), amount) for category, amount in claim.direct.items()]
    rows += [(f"Overhead, {line.percent}% of {money.display(line.base)}", line.overhead) for line in claim.rates]
    rows.append(("Total", claim.total))
    labels = max(len(label) for label, _ in rows)
    figures = max(len(money.display(amount)) for _, amount in rows)
    heading = f"{claim.grant}, claim {claim.period.number}: {claim.period.first} to {claim.period.last}"
    lines = [heading, *(f"{label:{labels}}  {money.display(amount):>{figures}}" for label, amount in rows)]
    for line in claim.partners:
        lines.append(f"{line.partner} was paid {money.display(line.paid)}, {money.display(line.base)} of it in the base")
    return "\n".join(lines)
