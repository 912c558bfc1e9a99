"""What the depots' scanners and the support desk do."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from psycopg import Connection, errors, sql
from psycopg.rows import class_row

from tracking.errors import InvalidScan, NotFound

OLDEST = timedelta(days=60)
NEWEST = timedelta(days=1)
CORRECTABLE = {"barcode", "depot", "kind", "scanned_at", "note"}


@dataclass(frozen=True)
class Scan:
    id: int
    barcode: str
    depot: str
    kind: str
    scanned_at: datetime
    note: str | None


def record(db: Connection, barcode: str, depot: str, kind: str, at: datetime, *, now: datetime) -> int:
    _check_time(at, now)
    try:
        return db.execute(
            "INSERT INTO scans (barcode, depot, kind, scanned_at) VALUES (%s, %s, %s, %s) RETURNING id",
            [barcode, depot, kind, at],
        ).fetchone()[0]
    except errors.ForeignKeyViolation as error:
        raise InvalidScan(error.diag.message_detail) from error


def correct(db: Connection, scan_id: int, *, now: datetime, **changes: object) -> None:
    if not changes or not CORRECTABLE.issuperset(changes):
        raise InvalidScan(f"name some of {', '.join(sorted(CORRECTABLE))}")
    if "scanned_at" in changes:
        _check_time(changes["scanned_at"], now)
    assignments = sql.SQL(", ").join(sql.SQL("{} = %s").format(sql.Identifier(name)) for name in changes)
    statement = sql.SQL("UPDATE scans SET {} WHERE id = %s").format(assignments)
    if db.execute(statement, [*changes.values(), scan_id]).rowcount == 0:
        raise NotFound(f"scan {scan_id}")


def void(db: Connection, scan_id: int) -> None:
    """The charge stays on record, and is waived unless it has been invoiced."""
    with db.transaction():
        if db.execute("DELETE FROM scans WHERE id = %s", [scan_id]).rowcount == 0:
            raise NotFound(f"scan {scan_id}")
        db.execute("UPDATE charges SET waived = true WHERE scan_id = %s AND invoice IS NULL", [scan_id])


def history(db: Connection, barcode: str) -> list[Scan]:
    with db.cursor(row_factory=class_row(Scan)) as cursor:
        return cursor.execute("SELECT * FROM scans WHERE barcode = %s ORDER BY scanned_at, id", [barcode]).fetchall()


def _check_time(at: datetime, now: datetime) -> None:
    if at.tzinfo is None:
        raise InvalidScan("a scan's time needs a time zone")
    if not -OLDEST <= at - now <= NEWEST:
        raise InvalidScan(f"{at:%Y-%m-%d} is too far from today")
