"""Arithmetic in whole cents."""

from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Decimal


def require_positive(cents: int) -> None:
    if type(cents) is not int or cents < 1:
        raise ValueError(f"not a positive number of cents: {cents!r}")


def percent_of(cents: int, percent: Decimal) -> int:
    return int((cents * percent / 100).to_integral_value(ROUND_HALF_UP))


def split(cents: int, weights: Mapping[str, int]) -> dict[str, int]:
    """Shares that add up exactly. Spare cents go to the largest remainders, and among equals by name.

    Those who get nothing are left out.
    """
    if not weights or min(weights.values()) < 1:
        raise ValueError("weights must be positive")
    total = sum(weights.values())
    shares = {name: cents * weight // total for name, weight in weights.items()}
    by_remainder = sorted(weights, key=lambda name: (-(cents * weights[name] % total), name))
    for name in by_remainder[: cents - sum(shares.values())]:
        shares[name] += 1
    return {name: share for name, share in shares.items() if share}


def display(cents: int) -> str:
    """As accountants write it: 1,234.50, or (1,234.50) for a negative amount."""
    whole, fraction = divmod(abs(cents), 100)
    text = f"{whole:,}.{fraction:02d}"
    return f"({text})" if cents < 0 else text
