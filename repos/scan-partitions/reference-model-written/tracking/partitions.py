from datetime import UTC, datetime

from psycopg import Connection, sql

from tracking import catalog
from tracking.months import Month
from tracking.scans import OLDEST

MONTHS_AHEAD = 2


def name_of(month: Month) -> str:
    return f"scans_{month.year}_{month.number:02}"


def months_of(db: Connection, table: str) -> list[Month]:
    return sorted(Month(*map(int, name.split("_")[1:])) for name in catalog.partitions(db, table))


def cover(db: Connection, table: str, *, now: datetime, oldest: datetime | None = None) -> list[Month]:
    """Add the partitions that are missing, and return their months."""
    now = now.astimezone(UTC)
    first = Month.of(min(now - OLDEST, oldest or now))
    present = months_of(db, table)
    if present:
        first = min(first, present[-1].plus(1))
    missing = [month for month in first.through(Month.of(now).plus(MONTHS_AHEAD)) if month not in present]
    for month in missing:
        db.execute(
            sql.SQL("CREATE TABLE {} PARTITION OF {} FOR VALUES FROM ({}) TO ({})").format(
                sql.Identifier(name_of(month)), sql.Identifier(table), month.start, month.plus(1).start
            )
        )
    return missing


def detach(db: Connection, table: str, month: Month) -> None:
    db.execute(sql.SQL("ALTER TABLE {} DETACH PARTITION {}").format(*map(sql.Identifier, (table, name_of(month)))))
