"""A scanner that was out of reach sends its scans later, as lines of CSV: barcode, kind, time."""

import csv
from dataclasses import dataclass, field
from datetime import datetime

from psycopg import Connection

from tracking import scans
from tracking.errors import InvalidScan


@dataclass
class Receipt:
    stored: list[int] = field(default_factory=list)
    repeated: int = 0
    refused: dict[int, str] = field(default_factory=dict)


def upload(db: Connection, depot: str, text: str, *, now: datetime) -> Receipt:
    """A bad line is refused by its number, and the others are stored. Sending a file again does no harm."""
    receipt = Receipt()
    with db.transaction():
        db.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [depot])
        for number, cells in enumerate(csv.reader(text.splitlines()), start=1):
            try:
                barcode, kind, at = _parse(cells)
                if _is_known(db, barcode, depot, kind, at):
                    receipt.repeated += 1
                    continue
                with db.transaction():
                    receipt.stored.append(scans.record(db, barcode, depot, kind, at, now=now))
            except InvalidScan as error:
                receipt.refused[number] = str(error)
    return receipt


def _parse(cells: list[str]) -> tuple[str, str, datetime]:
    try:
        barcode, kind, moment = (cell.strip() for cell in cells)
        return barcode, kind.lower(), datetime.fromisoformat(moment)
    except ValueError as error:
        raise InvalidScan("expected a barcode, a kind and a time") from error


def _is_known(db: Connection, barcode: str, depot: str, kind: str, at: datetime) -> bool:
    found = db.execute(
        "SELECT FROM scans WHERE (barcode, depot, kind, scanned_at) = (%s, %s, %s, %s)", [barcode, depot, kind, at]
    )
    return found.rowcount > 0
