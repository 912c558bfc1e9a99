"""The monthly job."""

from datetime import datetime

from psycopg import Connection

from tracking import partitions
from tracking.errors import TrackingError
from tracking.months import Month
from tracking.move import state
from tracking.scans import OLDEST


def extend(db: Connection, *, now: datetime) -> list[str]:
    """Returns the new partitions. Before the move there is nothing to do."""
    with db.transaction():
        table = state.partitioned_table(db)
        return [partitions.name_of(month) for month in partitions.cover(db, table, now=now)] if table else []


def retire(db: Connection, before: Month, *, now: datetime) -> list[str]:
    """Earlier months become tables of their own, for the archive to collect."""
    if before > Month.of(now - OLDEST):
        raise TrackingError("scans can still be stored in those months")
    with db.transaction():
        state.require(db, "switched", "done")
        old = [month for month in partitions.months_of(db, "scans") if month < before]
        for month in old:
            partitions.detach(db, "scans", month)
    return [partitions.name_of(month) for month in old]
