"""Brings a file up to date."""

import logging
import sqlite3
from collections.abc import Sequence

from .db import schema_version, transaction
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


def _check_references(conn: sqlite3.Connection) -> None:
    broken = conn.execute("PRAGMA foreign_key_check").fetchall()
    if broken:
        table, rowid, parent, _ = broken[0]
        raise ValueError(f"row {rowid} of {table} refers to a missing row of {parent}")


def _apply(conn: sqlite3.Connection, migration: Migration) -> None:
    try:
        with transaction(conn):
            conn.execute("PRAGMA foreign_keys = OFF")
            migration.apply(conn)
            _check_references(conn)
            conn.execute(f"PRAGMA user_version = {migration.version:d}")
    finally:
        conn.execute("PRAGMA foreign_keys = ON")


def migrate(
    conn: sqlite3.Connection,
    target: int | None = None,
    migrations: Sequence[Migration] = MIGRATIONS,
) -> list[int]:
    """Apply the pending migrations and return their versions."""
    applied = []
    for migration in _pending(schema_version(conn), target, migrations):
        try:
            _apply(conn, migration)
        except Exception as error:
            raise MigrationError(f"migration {migration.version} ({migration.name}) failed: {error}") from error
        log.info("applied migration %d (%s)", migration.version, migration.name)
        applied.append(migration.version)
    return applied
