"""Turning charges into invoices."""

from dataclasses import dataclass

from psycopg import Connection

SMALLEST_INVOICE = 500


@dataclass(frozen=True)
class Invoice:
    number: int
    sender: str
    cents: int


def balance(db: Connection, sender: str) -> int:
    """Cents that have been charged and not yet invoiced."""
    return db.execute(
        "SELECT coalesce(sum(cents), 0) FROM charges WHERE sender = %s AND invoice IS NULL AND NOT waived", [sender]
    ).fetchone()[0]


def invoice(db: Connection, sender: str) -> Invoice | None:
    """A small balance is carried forward."""
    with db.transaction():
        due = db.execute(
            "SELECT scan_id, cents FROM charges WHERE sender = %s AND invoice IS NULL AND NOT waived FOR UPDATE",
            [sender],
        ).fetchall()
        total = sum(cents for _, cents in due)
        if total < SMALLEST_INVOICE:
            return None
        (number,) = db.execute(
            "INSERT INTO invoices (sender, cents) VALUES (%s, %s) RETURNING number", [sender, total]
        ).fetchone()
        db.execute("UPDATE charges SET invoice = %s WHERE scan_id = ANY(%s)", [number, [scan for scan, _ in due]])
    return Invoice(number, sender, total)


def invoice_everyone(db: Connection) -> list[Invoice]:
    senders = db.execute("SELECT DISTINCT sender FROM charges WHERE invoice IS NULL ORDER BY sender").fetchall()
    return [issued for (sender,) in senders if (issued := invoice(db, sender))]
