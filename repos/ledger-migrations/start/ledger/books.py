"""The journal, in a file at the latest version."""

import sqlite3
from collections import Counter
from datetime import date

from . import money
from .db import transaction


class Books:
    def __init__(self, conn: sqlite3.Connection):
        self._conn = conn

    def open_account(self, code: str, name: str, currency: str) -> None:
        if currency not in money.DECIMALS:
            raise ValueError(f"unknown currency {currency!r}")
        self._conn.execute("INSERT INTO accounts (code, name, currency) VALUES (?, ?, ?)", (code, name, currency))

    def currency(self, code: str) -> str:
        row = self._conn.execute("SELECT currency FROM accounts WHERE code = ?", (code,)).fetchone()
        if row is None:
            raise LookupError(f"no account {code}")
        return row[0]

    def post(self, day: date, memo: str, amounts: dict[str, str]) -> int:
        """Record an entry. `amounts` maps account codes to decimal text, debits positive."""
        totals = Counter()
        postings = []
        for code, text in amounts.items():
            currency = self.currency(code)
            minor = money.parse(text, currency)
            totals[currency] += minor
            postings.append((code, minor))
        if len(postings) < 2 or any(totals.values()):
            raise ValueError("an entry must balance in each currency")
        with transaction(self._conn):
            cursor = self._conn.execute("INSERT INTO entries (day, memo) VALUES (?, ?)", (day.isoformat(), memo))
            self._conn.executemany(
                "INSERT INTO postings (entry_id, account, amount_minor) VALUES (?, ?, ?)",
                [(cursor.lastrowid, code, minor) for code, minor in postings],
            )
        return cursor.lastrowid

    def balance(self, code: str) -> str:
        currency = self.currency(code)
        rows = self._conn.execute("SELECT amount_minor FROM postings WHERE account = ?", (code,))
        return money.display(sum(minor for (minor,) in rows), currency)

    def trial_balance(self) -> dict[str, int]:
        """The sum of all postings in each currency, in minor units. Zero in sound books."""
        totals = Counter()
        rows = self._conn.execute("SELECT currency, amount_minor FROM postings JOIN accounts ON code = account")
        for currency, minor in rows:
            totals[currency] += minor
        return dict(totals)
