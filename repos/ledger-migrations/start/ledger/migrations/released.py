"""Versions 1 and 2, which customers already have."""


def journal(conn):
    conn.execute(
        """CREATE TABLE accounts (
            code TEXT PRIMARY KEY,
            name TEXT NOT NULL,
            currency TEXT NOT NULL
        )"""
    )
    conn.execute(
        """CREATE TABLE entries (
            id INTEGER PRIMARY KEY,
            day TEXT NOT NULL,
            memo TEXT NOT NULL
        )"""
    )
    conn.execute(
        """CREATE TABLE postings (
            id INTEGER PRIMARY KEY,
            entry_id INTEGER NOT NULL REFERENCES entries (id) ON DELETE CASCADE,
            account TEXT NOT NULL REFERENCES accounts (code),
            amount TEXT NOT NULL
        )"""
    )
    conn.execute("CREATE INDEX postings_by_account ON postings (account)")


def contacts(conn):
    conn.execute(
        """CREATE TABLE contacts (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL UNIQUE,
            kind TEXT NOT NULL,
            tax_id TEXT
        )"""
    )
    conn.execute("CREATE UNIQUE INDEX contacts_by_tax_id ON contacts (tax_id)")
    conn.execute(
        """CREATE TRIGGER contacts_keep_tax_id BEFORE UPDATE OF tax_id ON contacts
        WHEN OLD.tax_id IS NOT NULL AND NEW.tax_id IS NOT OLD.tax_id
        BEGIN SELECT RAISE(ABORT, 'a tax id cannot be changed'); END"""
    )
    conn.execute(
        """CREATE TABLE notes (
            id INTEGER PRIMARY KEY,
            contact_id INTEGER NOT NULL REFERENCES contacts (id) ON DELETE CASCADE,
            body TEXT NOT NULL
        )"""
    )
    conn.execute(
        """CREATE TABLE mandates (
            reference TEXT PRIMARY KEY,
            contact_id INTEGER NOT NULL REFERENCES contacts (id) ON DELETE CASCADE
        )"""
    )
