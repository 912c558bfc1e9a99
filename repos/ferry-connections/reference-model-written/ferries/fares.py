"""What a leg costs, in cents. Legs here have their scheduled times."""

from datetime import datetime, time, timedelta

from . import clock
from .errors import Refused
from .models import Fare, Leg, Network

PEAK_DAYS = (4, 6)
PEAK_FROM = time(15)
CABIN_CROSSING = timedelta(hours=6)
DEAD_OF_NIGHT = time(2)


def share(cents: int, percent: int) -> int:
    """Half a cent is rounded up."""
    return (cents * percent + 50) // 100


def _is_peak(leg: Leg) -> bool:
    return leg.departs.weekday() in PEAK_DAYS and leg.departs.time() >= PEAK_FROM


def _needs_cabin(leg: Leg) -> bool:
    if leg.duration < CABIN_CROSSING:
        return False
    zone = leg.origin.zone
    days = clock.dates(leg.departs.date(), leg.arrives.astimezone(zone).date())
    nights = []
    for day in days:
        first, second = (clock.utc(datetime.combine(day, DEAD_OF_NIGHT.replace(fold=fold), zone)) for fold in (0, 1))
        nights.append(first)
        # When the clocks go back, they may show this time twice.
        if second > first:
            nights.append(second)
    return any(clock.utc(leg.departs) <= night <= clock.utc(leg.arrives) for night in nights)


def _fare(network: Network, leg: Leg) -> Fare:
    """A fare holds in both directions, unless the feed gives each its own."""
    line, origin, destination = leg.sailing.trip.line.id, leg.origin.code, leg.destination.code
    fare = network.fares.get((line, origin, destination)) or network.fares.get((line, destination, origin))
    if fare is None:
        raise Refused(f"line {line} sells no tickets from {origin} to {destination}")
    return fare


def price(network: Network, leg: Leg) -> int:
    fare = _fare(network, leg)
    passage = share(fare.passage, 125) if _is_peak(leg) else fare.passage
    return passage + (fare.cabin if _needs_cabin(leg) else 0)
