"""The records that the rest of the package passes around."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from .periods import Term
from .rates import Rates


class Category(StrEnum):
    STAFF = "staff"
    TRAVEL = "travel"
    SUPPLIES = "supplies"
    EQUIPMENT = "equipment"
    TUITION = "tuition"
    SUBAWARD = "subaward"


@dataclass(eq=False)
class Grant:
    id: str
    term: Term
    rates: Rates
    award: int
    budget: dict[Category, int]
    threshold: int


@dataclass(frozen=True)
class Cost:
    """`payee` names the partner, if it is a subaward."""

    document: str
    incurred: date
    category: Category
    payee: str


@dataclass(frozen=True)
class Posting:
    """What one document does to one grant. `cost` is the document of the cost that it concerns."""

    document: str
    cost: str
    grant: str
    period: int
    incurred: date
    category: Category
    payee: str
    amount: int
