"""An identity column's sequence belongs to its table, so the new table has one of its own."""

from psycopg import Connection


def sequence_of(db: Connection, table: str) -> str:
    return db.execute("SELECT pg_get_serial_sequence(%s, 'id')", [table]).fetchone()[0]


def carry_over(db: Connection, old: str, new: str) -> None:
    """The new table's ids follow on from all that the old one gave out, voided or not. Both must be locked."""
    last, used = db.execute(f"SELECT last_value, is_called FROM {sequence_of(db, old)}").fetchone()
    (highest,) = db.execute(f"SELECT max(id) FROM {old}").fetchone()
    if highest is not None and highest >= last:
        last, used = highest, True
    db.execute("SELECT setval(%s, %s, %s)", [sequence_of(db, new), last, used])
