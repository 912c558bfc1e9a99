"""Brings a file up to date."""

import logging
import sqlite3
from collections.abc import Sequence
from contextlib import contextmanager

from .db import schema_change, schema_version
from .migrations import MIGRATIONS, Migration

log = logging.getLogger(__name__)


class MigrationError(Exception):
    """The file could not be upgraded."""


def _pending(current: int, target: int | None, migrations: Sequence[Migration]) -> list[Migration]:
    versions = [migration.version for migration in migrations]
    if versions != list(range(1, len(versions) + 1)):
        raise MigrationError("migrations must be numbered from 1, in order and without gaps")
    if target is None:
        target = len(versions)
    if not 0 <= target <= len(versions):
        raise MigrationError(f"there is no version {target}")
    if current > target:
        raise MigrationError(f"the file is at version {current}, which is newer than {target}")
    return list(migrations[current:target])


@contextmanager
def _no_implicit_commits(conn: sqlite3.Connection):
    """Keep `executescript`, `commit` and `with conn` from ending a transaction."""
    previous = conn.autocommit
    conn.autocommit = True
    try:
        yield
    finally:
        conn.autocommit = previous


@contextmanager
def _no_transaction_statements(conn: sqlite3.Connection):
    """Refuse BEGIN, COMMIT and ROLLBACK. Savepoints are still allowed."""

    def authorize(action, *_):
        return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_TRANSACTION else sqlite3.SQLITE_OK

    conn.set_authorizer(authorize)
    try:
        yield
    finally:
        conn.set_authorizer(None)


def _apply(conn: sqlite3.Connection, migration: Migration) -> None:
    with _no_implicit_commits(conn), schema_change(conn):
        with _no_transaction_statements(conn):
            migration.apply(conn)
        if not conn.in_transaction:
            raise RuntimeError("its transaction was rolled back")
        conn.execute(f"PRAGMA user_version = {migration.version:d}")


def _prepare(conn: sqlite3.Connection) -> None:
    """Leave the connection with no open transaction and with foreign keys enforced."""
    try:
        conn.commit()
    except sqlite3.Error as error:
        conn.rollback()
        raise MigrationError(f"the open transaction could not be committed: {error}") from error
    finally:
        conn.execute("PRAGMA foreign_keys = ON")


def migrate(
    conn: sqlite3.Connection,
    target: int | None = None,
    migrations: Sequence[Migration] = MIGRATIONS,
) -> list[int]:
    """Apply the pending migrations and return their versions.

    A transaction that the caller left open is committed first.
    """
    _prepare(conn)
    applied = []
    for migration in _pending(schema_version(conn), target, migrations):
        try:
            _apply(conn, migration)
        except Exception as error:
            raise MigrationError(f"migration {migration.version} ({migration.name}) failed: {error}") from error
        log.info("applied migration %d (%s)", migration.version, migration.name)
        applied.append(migration.version)
    return applied
