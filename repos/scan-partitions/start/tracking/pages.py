"""What customers and depot managers see."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from psycopg import Connection

from tracking.errors import NotFound

WORDING = {
    "collected": "We have your parcel",
    "sorted": "At our {depot} depot",
    "loaded": "On its way from {depot}",
    "attempted": "We called, but nobody was in",
    "delivered": "Delivered",
}
STUCK_AFTER = timedelta(hours=48)


@dataclass(frozen=True)
class Status:
    headline: str
    since: datetime | None


def tracking_page(db: Connection, barcode: str) -> Status:
    row = db.execute(
        """
        SELECT status.kind, depots.name, status.scanned_at
        FROM parcels
        LEFT JOIN parcel_status AS status USING (barcode)
        LEFT JOIN depots ON depots.code = status.depot
        WHERE barcode = %s
        """,
        [barcode],
    ).fetchone()
    if row is None:
        raise NotFound(f"parcel {barcode}")
    kind, depot, since = row
    return Status(WORDING[kind].format(depot=depot) if kind else "We are expecting your parcel", since)


def stuck_parcels(db: Connection, depot: str, *, now: datetime) -> list[str]:
    """The one that has waited longest comes first."""
    rows = db.execute(
        "SELECT barcode FROM parcels_under_way WHERE depot = %s AND scanned_at <= %s ORDER BY scanned_at, barcode",
        [depot, now - STUCK_AFTER],
    )
    return [barcode for (barcode,) in rows]


def workload(db: Connection, depot: str, first: date, last: date) -> dict[date, int]:
    """Scans on each day, also on those with none."""
    rows = db.execute("SELECT day, scans FROM depot_days WHERE depot = %s AND day BETWEEN %s AND %s", [depot, first, last])
    days = {first + timedelta(days=offset): 0 for offset in range((last - first).days + 1)}
    return days | dict(rows.fetchall())
