"""Questions to PostgreSQL about a table, and what hangs on it."""

from collections.abc import Iterable
from dataclasses import dataclass

from psycopg import Connection, sql


@dataclass(frozen=True)
class Definition:
    name: str
    statement: str


def exists(db: Connection, table: str) -> bool:
    return db.execute("SELECT to_regclass(%s) IS NOT NULL", [table]).fetchone()[0]


def oid_of(db: Connection, table: str) -> int:
    return db.execute("SELECT %s::regclass::oid", [table]).fetchone()[0]


def partitions(db: Connection, table: str) -> list[str]:
    rows = db.execute(
        "SELECT relname FROM pg_inherits JOIN pg_class ON oid = inhrelid WHERE inhparent = %s::regclass", [table]
    )
    return [name for (name,) in rows]


def foreign_keys(db: Connection, table: str) -> Iterable[Definition]:
    rows = db.execute(
        "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = %s::regclass AND contype = 'f'",
        [table],
    )
    return (Definition(*row) for row in rows)


def triggers(db: Connection, oid: int) -> Iterable[Definition]:
    rows = db.execute(
        "SELECT tgname, pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid = %s AND NOT tgisinternal", [oid]
    )
    return (Definition(*row) for row in rows)


def views(db: Connection, oid: int) -> Iterable[Definition]:
    """Those that read the table directly. Replacing a view keeps its grants, and the views on top of it."""
    rows = db.execute(
        """
        SELECT DISTINCT view.oid::regclass::text, pg_get_viewdef(view.oid), view.reloptions
        FROM pg_depend
        JOIN pg_rewrite AS rule ON classid = 'pg_rewrite'::regclass AND rule.oid = objid
        JOIN pg_class AS view ON view.oid = rule.ev_class
        WHERE refclassid = 'pg_class'::regclass AND refobjid = %s AND view.relkind = 'v'
        """,
        [oid],
    )
    for name, query, options in rows:
        settings = f" WITH ({', '.join(options)})" if options else ""
        yield Definition(name, f"CREATE OR REPLACE VIEW {name}{settings} AS {query}")


def grants(db: Connection, oid: int) -> Iterable[Definition]:
    rows = db.execute(
        """
        SELECT relname, privilege_type, is_grantable,
               CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
        FROM pg_class, aclexplode(relacl)
        WHERE oid = %s AND grantee <> relowner
        """,
        [oid],
    )
    return (
        Definition(role, f"GRANT {privilege} ON {quoted(table)} TO {role}{' WITH GRANT OPTION' if passes_on else ''}")
        for table, privilege, passes_on, role in rows
    )


def quoted(name: str) -> str:
    return sql.Identifier(name).as_string()
