"""What the record system is sent."""

from collections.abc import Sequence
from dataclasses import dataclass

from .orders import Order, Status


@dataclass(frozen=True)
class Line:
    order: int
    assay: str
    status: Status
    value: str
    unit: str
    flag: str
    note: str


@dataclass(frozen=True)
class Report:
    barcode: str
    patient: str
    number: int
    lines: tuple[Line, ...]

    @property
    def is_critical(self) -> bool:
        """The ward must be telephoned."""
        return any(len(line.flag) == 2 for line in self.lines)

    def text(self) -> str:
        heading = f"{self.patient}, sample {self.barcode}"
        if self.number > 1:
            heading += f", addition {self.number - 1}"
        width = max(len(line.assay) for line in self.lines)
        return "\n".join([heading, *(f"{line.assay:{width}}  {_finding(line)}" for line in self.lines)])


def _finding(line: Line) -> str:
    if line.status is Status.DONE:
        return f"{line.value} {line.unit} {line.flag}".rstrip()
    return f"{line.status}: {line.note}" if line.note else str(line.status)


def _line(order: Order) -> Line:
    assay = order.assay
    if order.value is None:
        return Line(order.number, assay.code, order.status, "", "", "", order.note)
    value = f"{order.value:.{assay.decimals}f}"
    return Line(order.number, assay.code, order.status, value, assay.unit, assay.flag(order.value), order.note)


def compose(number: int, orders: Sequence[Order]) -> Report:
    """The orders are all for one sample."""
    sample = orders[0].sample
    return Report(sample.barcode, sample.patient, number, tuple(map(_line, orders)))
