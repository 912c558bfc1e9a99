"""Currencies and their minor units."""

import re

DECIMALS = {
    "BHD": 3,
    "CHF": 2,
    "EUR": 2,
    "GBP": 2,
    "ISK": 0,
    "JPY": 0,
    "KWD": 3,
    "USD": 2,
}

_AMOUNT = re.compile(r"(-?)([0-9]+)(?:\.([0-9]+))?")


def decimals(currency: str) -> int:
    try:
        return DECIMALS[currency]
    except KeyError:
        raise ValueError(f"unknown currency {currency!r}") from None


def parse(text: str, currency: str) -> int:
    """Decimal text as minor units."""
    places = decimals(currency)
    match = _AMOUNT.fullmatch(text)
    if match is None:
        raise ValueError(f"not an amount: {text!r}")
    sign, whole, fraction = match.groups("")
    if len(fraction) > places:
        raise ValueError(f"{currency} has {places} decimals: {text!r}")
    return int(sign + whole + fraction.ljust(places, "0"))


def display(minor: int, currency: str) -> str:
    places = decimals(currency)
    whole, fraction = divmod(abs(minor), 10**places)
    text = f"{whole}.{fraction:0{places}d}" if places else str(whole)
    return "-" + text if minor < 0 else text
