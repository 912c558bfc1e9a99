"""What can be measured, and how a signal becomes a result."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from statistics import StatisticsError, correlation, linear_regression

from .errors import InstrumentError

LEAST_CORRELATION = 0.995


@dataclass(frozen=True)
class Assay:
    """`volume` is in microlitres. `top` is the highest concentration that can be read without dilution."""

    code: str
    unit: str
    volume: int = 10
    decimals: int = 1
    top: float = inf
    dilution: int = 10
    normal: tuple[float, float] = (-inf, inf)
    critical: tuple[float, float] = (-inf, inf)
    curve_lasts: float = 8 * 3600

    def __post_init__(self):
        if self.volume < 1 or self.dilution < 2 or self.curve_lasts <= 0:
            raise ValueError(f"{self.code}: the volume, dilution or life of a curve is too small")

    def flag(self, value: float) -> str:
        """L or H outside the normal range, doubled outside the critical one."""
        for (low, high), letters in ((self.critical, 2), (self.normal, 1)):
            if value < low:
                return "L" * letters
            if value > high:
                return "H" * letters
        return ""


@dataclass(frozen=True)
class Curve:
    slope: float
    intercept: float
    expires: float

    def concentration(self, signal: float) -> float:
        return max((signal - self.intercept) / self.slope, 0.0)


def fit(points: Sequence[tuple[float, float]], expires: float) -> Curve:
    known, signals = [point[0] for point in points], [point[1] for point in points]
    try:
        straightness = abs(correlation(known, signals))
    except StatisticsError:
        raise InstrumentError("the calibrators cannot be told apart") from None
    if straightness < LEAST_CORRELATION:
        raise InstrumentError(f"the calibration is not linear (r = {straightness:.3f})")
    slope, intercept = linear_regression(known, signals)
    return Curve(slope, intercept, expires)
