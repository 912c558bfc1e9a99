"""Changes to a table that ALTER TABLE cannot make."""

import sqlite3

from .db import column_names, quote


def _indexes_and_triggers(conn: sqlite3.Connection, table: str) -> list[str]:
    rows = conn.execute(
        "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND type IN ('index', 'trigger') AND sql IS NOT NULL",
        (table,),
    )
    return [sql for (sql,) in rows]


def _copy_rows(conn: sqlite3.Connection, source: str, destination: str, expressions: dict[str, str]) -> None:
    available = column_names(conn, source)
    values = {name: quote(name) for name in column_names(conn, destination) if name in available}
    values.update(expressions)
    conn.execute(
        f"INSERT INTO {quote(destination)} ({', '.join(map(quote, values))}) "
        f"SELECT {', '.join(values.values())} FROM {quote(source)}"
    )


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
    if not column_names(conn, table):
        raise ValueError(f"no table {table}")
    attached = _indexes_and_triggers(conn, table)
    working = f"{table}_rebuild"
    # Renaming the present table would take other tables' foreign keys along with it.
    conn.execute(f"CREATE TABLE {quote(working)} ({definition})")
    _copy_rows(conn, table, working, expressions or {})
    conn.execute(f"DROP TABLE {quote(table)}")
    conn.execute(f"ALTER TABLE {quote(working)} RENAME TO {quote(table)}")
    for sql in attached:
        conn.execute(sql)
