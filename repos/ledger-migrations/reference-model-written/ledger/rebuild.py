"""Changes to a table that ALTER TABLE cannot make."""

import re
import sqlite3
from uuid import uuid4

from .db import column_names, enforces_foreign_keys, quote, schema_change, transaction


def _fold(name: str) -> bytes:
    """A name as SQLite compares it: ignoring the case of ASCII letters."""
    return name.encode().lower()


def _stored_name(conn: sqlite3.Connection, table: str) -> str | None:
    row = conn.execute(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE", (table,)
    ).fetchone()
    return row[0] if row else None


def _indexes_and_triggers(conn: sqlite3.Connection, table: str) -> list[str]:
    rows = conn.execute(
        "SELECT sql FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE "
        "AND type IN ('index', 'trigger') AND sql IS NOT NULL ORDER BY rowid",
        (table,),
    )
    return [sql for (sql,) in rows]


def _sequence(conn: sqlite3.Connection, table: str) -> int | None:
    """The highest id that AUTOINCREMENT has given out, if the table uses it."""
    if _stored_name(conn, "sqlite_sequence") is None:
        return None
    row = conn.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)).fetchone()
    return row[0] if row else None


def _rebuild(conn: sqlite3.Connection, table: str, definition: str, expressions: dict[str, str]) -> None:
    # The rows wait in a working table while the table is dropped and created again.
    # Nothing is renamed, because SQLite rewrites references to a renamed table.
    attached = _indexes_and_triggers(conn, table)
    sequence = _sequence(conn, table)
    values = {_fold(name): quote(name) for name in column_names(conn, table, generated=True)}
    values.update({_fold(name): sql for name, sql in expressions.items()})
    slots = {key: f"c{number}" for number, key in enumerate(values)}

    # Its columns have no type, so they hold every value unchanged.
    working = quote(f"rebuild_{uuid4().hex}")
    conn.execute(f"CREATE TABLE {working} ({', '.join(slots.values())})")
    conn.execute(f"INSERT INTO {working} SELECT {', '.join(values.values())} FROM {quote(table)} NOT INDEXED")
    conn.execute(f"DROP TABLE {quote(table)}")
    conn.execute(f"CREATE TABLE {quote(table)} ({definition})")

    columns = {_fold(name): quote(name) for name in column_names(conn, table) if _fold(name) in slots}
    for name in expressions:
        if _fold(name) not in columns:
            raise ValueError(f"the new {table} has no column {name} to fill")
    if sequence is not None and re.search(r"\bAUTOINCREMENT\b", definition, re.IGNORECASE):
        conn.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)", (table, sequence))

    # OR ABORT overrides any ON CONFLICT clause that would silently discard rows.
    conn.execute(
        f"INSERT OR ABORT INTO {quote(table)} ({', '.join(columns.values())}) "
        f"SELECT {', '.join(slots[key] for key in columns)} FROM {working} ORDER BY rowid"
    )
    conn.execute(f"DROP TABLE {working}")
    for sql in attached:
        conn.execute(sql)


def rebuild_table(
    conn: sqlite3.Connection,
    table: str,
    definition: str,
    expressions: dict[str, str] | None = None,
) -> None:
    """Give `table` a new definition: the text between the parentheses of CREATE TABLE.

    `expressions` maps a new column to SQL over the present columns. Any other column
    is copied if it exists now, and takes its default if it does not.
    """
    name = _stored_name(conn, table)
    if name is None:
        raise ValueError(f"no table {table}")
    # Outside a migration foreign keys are enforced, and DROP TABLE would fire ON DELETE actions.
    scope = schema_change if enforces_foreign_keys(conn) else transaction
    with scope(conn):
        _rebuild(conn, name, definition, expressions or {})
