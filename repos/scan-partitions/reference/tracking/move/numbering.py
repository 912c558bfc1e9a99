"""An identity column's sequence belongs to its table, so the new table has one of its own."""

from psycopg import Connection


def sequence_of(db: Connection, table: str) -> str:
    return db.execute("SELECT pg_get_serial_sequence(%s, 'id')", [table]).fetchone()[0]


def carry_over(db: Connection, old: str, new: str) -> None:
    """The new table's ids follow on from the old one's. Both must be locked."""
    (following,) = db.execute("SELECT nextval(%s)", [sequence_of(db, old)]).fetchone()
    db.execute("SELECT setval(%s, %s, false)", [sequence_of(db, new), following])
