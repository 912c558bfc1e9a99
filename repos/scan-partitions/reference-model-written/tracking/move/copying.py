"""Copies in order of time, which fills one partition after another and keeps their indexes compact."""

from psycopg import Connection

from tracking.move import state

# The lock keeps a row from being changed or voided between our reading it and our commit.
BATCH = """
WITH batch AS (
    SELECT scanned_at, id FROM scans
    WHERE (scanned_at, id) > (coalesce(%(time)s::timestamptz, '-infinity'), coalesce(%(id)s::bigint, 0))
    ORDER BY scanned_at, id
    LIMIT %(size)s
), locked AS (
    SELECT * FROM scans WHERE id IN (SELECT id FROM batch) FOR SHARE
), copied AS (
    INSERT INTO scans_new SELECT * FROM locked ON CONFLICT DO NOTHING
)
SELECT scanned_at, id FROM batch ORDER BY scanned_at, id
"""


def copy_batch(db: Connection, size: int = 5000) -> bool:
    """Whether there may be more to copy."""
    if size < 1:
        raise ValueError("a batch needs at least one row")
    with state.step(db, "copying", "copied") as progress:
        if progress.phase == "copied":
            return False
        keys = db.execute(BATCH, {"time": progress.last_time, "id": progress.last_id, "size": size}).fetchall()
        if keys:
            state.advance(db, *keys[-1], rows=len(keys))
        if len(keys) < size:
            state.enter(db, "copied")
        return len(keys) == size
