"""Double-entry books in SQLite."""

from .books import Books
from .contacts import Contacts
from .db import connect, schema_version
from .migrations import MIGRATIONS, Migration
from .rebuild import rebuild_table
from .runner import MigrationError, migrate

__all__ = [
    "MIGRATIONS",
    "Books",
    "Contacts",
    "Migration",
    "MigrationError",
    "connect",
    "migrate",
    "rebuild_table",
    "schema_version",
]
