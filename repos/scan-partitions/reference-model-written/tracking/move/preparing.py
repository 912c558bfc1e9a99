from datetime import datetime

from psycopg import Connection

from tracking import catalog, partitions
from tracking.move import mirror, state

# A key of a partitioned table has to include the column that it is partitioned by.
NEW_TABLE = """
CREATE TABLE scans_new (
    LIKE scans INCLUDING DEFAULTS INCLUDING CONSTRAINTS INCLUDING IDENTITY,
    PRIMARY KEY (id, scanned_at)
) PARTITION BY RANGE (scanned_at);

CREATE INDEX ON scans_new (barcode, scanned_at);
CREATE INDEX ON scans_new (scanned_at, id);
"""


def prepare(db: Connection, *, now: datetime) -> None:
    with state.step(db, "not begun"):
        state.lock_with_referenced(db, "scans", "SHARE ROW EXCLUSIVE")
        db.execute(NEW_TABLE)
        for key in catalog.foreign_keys(db, "scans"):
            db.execute(f"ALTER TABLE scans_new ADD CONSTRAINT {catalog.quoted(key.name)} {key.statement}")
        (oldest,) = db.execute("SELECT min(scanned_at) FROM scans").fetchone()
        partitions.cover(db, "scans_new", now=now, oldest=oldest)
        mirror.start(db)
        state.begin(db)


def abandon(db: Connection) -> None:
    with state.step(db, "copying", "copied"):
        state.lock_with_referenced(db, "scans", "ACCESS EXCLUSIVE")
        mirror.stop(db)
        db.execute("DROP TABLE scans_new")
        state.forget(db)
