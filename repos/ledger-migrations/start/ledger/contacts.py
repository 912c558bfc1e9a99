"""Customers and suppliers, in a file at the latest version."""

import sqlite3


class Contacts:
    def __init__(self, conn: sqlite3.Connection):
        self._conn = conn

    def add(self, name: str, kind: str, tax_id: str | None = None) -> int:
        cursor = self._conn.execute("INSERT INTO contacts (name, kind, tax_id) VALUES (?, ?, ?)", (name, kind, tax_id))
        return cursor.lastrowid

    def remove(self, contact_id: int) -> None:
        self._conn.execute("DELETE FROM contacts WHERE id = ?", (contact_id,))

    def names(self, kind: str) -> list[str]:
        rows = self._conn.execute("SELECT name FROM contacts WHERE kind = ? ORDER BY name", (kind,))
        return [name for (name,) in rows]

    def add_note(self, contact_id: int, body: str) -> None:
        self._conn.execute("INSERT INTO notes (contact_id, body) VALUES (?, ?)", (contact_id, body))

    def notes(self, contact_id: int) -> list[str]:
        rows = self._conn.execute("SELECT body FROM notes WHERE contact_id = ? ORDER BY id", (contact_id,))
        return [body for (body,) in rows]

    def add_mandate(self, contact_id: int, reference: str) -> None:
        self._conn.execute("INSERT INTO mandates (reference, contact_id) VALUES (?, ?)", (reference, contact_id))

    def mandates(self, contact_id: int) -> list[str]:
        rows = self._conn.execute("SELECT reference FROM mandates WHERE contact_id = ? ORDER BY 1", (contact_id,))
        return [reference for (reference,) in rows]
