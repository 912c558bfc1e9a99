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


def referenced(db: Connection, table: str) -> list[str]:
    """The tables that its foreign keys point to."""
    rows = db.execute(
        """
        SELECT DISTINCT confrelid::regclass::text FROM pg_constraint
        WHERE conrelid = %s::regclass AND contype = 'f'
        ORDER BY 1
        """,
        [table],
    )
    return [name for (name,) in rows]


def owner_of(db: Connection, oid: int) -> str:
    return db.execute("SELECT relowner::regrole::text FROM pg_class WHERE oid = %s", [oid]).fetchone()[0]


_FIRING = {"D": "DISABLE", "R": "ENABLE REPLICA", "A": "ENABLE ALWAYS"}


def triggers(db: Connection, oid: int) -> list[Definition]:
    rows = db.execute(
        """
        SELECT tgname, pg_get_triggerdef(oid), tgenabled::text, tgrelid::regclass::text
        FROM pg_trigger WHERE tgrelid = %s AND NOT tgisinternal
        """,
        [oid],
    )
    found = []
    for name, statement, firing, table in rows:
        found.append(Definition(name, statement))
        if firing in _FIRING:
            found.append(Definition(name, f"ALTER TABLE {table} {_FIRING[firing]} TRIGGER {quoted(name)}"))
    return found


_VIEWS = """
FROM pg_depend
JOIN pg_rewrite AS rule ON classid = 'pg_rewrite'::regclass AND rule.oid = objid
JOIN pg_class AS view ON view.oid = rule.ev_class
WHERE refclassid = 'pg_class'::regclass AND refobjid = %s AND view.relkind = 'v'
  AND NOT pg_is_other_temp_schema(view.relnamespace)
ORDER BY 1
"""


def views(db: Connection, oid: int) -> list[Definition]:
    """Those that read the table directly. Replacing a view keeps its grants, and the views on top of it."""
    rows = db.execute(
        f"SELECT DISTINCT view.oid::regclass::text, pg_get_viewdef(view.oid), view.reloptions {_VIEWS}", [oid]
    )
    found = []
    for name, query, options in rows:
        settings = f" WITH ({', '.join(options)})" if options else ""
        found.append(Definition(name, f"CREATE OR REPLACE VIEW {name}{settings} AS {query}"))
    return found


def view_locks(db: Connection, oid: int) -> list[str]:
    """Statements that lock those views and change nothing. LOCK would also take every table that they read."""
    rows = db.execute(f"SELECT DISTINCT view.oid::regclass::text, view.relowner::regrole::text {_VIEWS}", [oid])
    return [f"ALTER VIEW {name} OWNER TO {owner}" for name, owner in rows]


def grants(db: Connection, oid: int) -> list[Definition]:
    """On the table, and on its columns."""
    rows = db.execute(
        """
        SELECT relname, lists.attname, privilege_type, is_grantable,
               CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
        FROM pg_class,
        LATERAL (
            SELECT NULL::name AS attname, pg_class.relacl AS acl
            UNION ALL
            SELECT attname, attacl FROM pg_attribute WHERE attrelid = pg_class.oid AND NOT attisdropped
        ) AS lists,
        aclexplode(lists.acl)
        WHERE pg_class.oid = %s AND grantee <> relowner
        """,
        [oid],
    )
    found = []
    for table, column, privilege, passes_on, role in rows:
        columns = f" ({quoted(column)})" if column else ""
        option = " WITH GRANT OPTION" if passes_on else ""
        found.append(Definition(role, f"GRANT {privilege}{columns} ON {quoted(table)} TO {role}{option}"))
    return found


def quoted(name: str) -> str:
    return sql.Identifier(name).as_string()
