"""Version 4: contacts may share a name, and their kind is checked."""

from ..rebuild import rebuild_table

CONTACTS = """
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('customer', 'supplier')),
    tax_id TEXT
"""


def apply(conn):
    rebuild_table(conn, "contacts", CONTACTS, {"kind": "lower(trim(kind))"})
