"""Connections and transactions."""

import sqlite3
from contextlib import contextmanager


def connect(path) -> sqlite3.Connection:
    """Open a customer's file. Transactions are begun explicitly, with `transaction`."""
    conn = sqlite3.connect(path, isolation_level=None)
    conn.execute("PRAGMA foreign_keys = ON")
    return conn


@contextmanager
def transaction(conn: sqlite3.Connection):
    """All or nothing. Inside another transaction, such as a migration's, this is a savepoint."""
    nested = conn.in_transaction
    conn.execute("SAVEPOINT nested" if nested else "BEGIN IMMEDIATE")
    try:
        yield
        conn.execute("RELEASE nested" if nested else "COMMIT")
    except BaseException:
        # After some errors SQLite has already rolled back.
        if conn.in_transaction:
            if nested:
                conn.execute("ROLLBACK TO nested")
                conn.execute("RELEASE nested")
            else:
                conn.execute("ROLLBACK")
        raise


@contextmanager
def schema_change(conn: sqlite3.Connection):
    """A transaction in which foreign keys are not enforced, but are checked at the end."""
    # The pragma has no effect inside a transaction, so it goes around it.
    conn.execute("PRAGMA foreign_keys = OFF")
    try:
        if enforces_foreign_keys(conn):
            raise ValueError("foreign keys cannot be switched off inside a transaction")
        with transaction(conn):
            yield
            _check_references(conn)
    finally:
        conn.execute("PRAGMA foreign_keys = ON")


def _check_references(conn: sqlite3.Connection) -> None:
    broken = conn.execute("PRAGMA foreign_key_check").fetchall()
    if broken:
        table, rowid, parent, _ = broken[0]
        raise ValueError(f"row {rowid} of {table} refers to a missing row of {parent}")


def enforces_foreign_keys(conn: sqlite3.Connection) -> bool:
    return bool(conn.execute("PRAGMA foreign_keys").fetchone()[0])


def schema_version(conn: sqlite3.Connection) -> int:
    return conn.execute("PRAGMA user_version").fetchone()[0]


def quote(name: str) -> str:
    """A table or column name, fit for use in SQL."""
    return '"' + name.replace('"', '""') + '"'


def column_names(conn: sqlite3.Connection, table: str, *, generated: bool = False) -> list[str]:
    """The table's columns, without the generated ones unless they are asked for."""
    pragma = "table_xinfo" if generated else "table_info"
    return [row[1] for row in conn.execute(f"PRAGMA {pragma}({quote(table)})")]
