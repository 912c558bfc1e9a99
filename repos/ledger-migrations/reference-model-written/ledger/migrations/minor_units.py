"""Version 3: amounts become whole numbers of minor units."""

from .. import money

MAX_DIGITS = 18


def _minor(text: str, currency: str) -> int:
    minor = money.parse(text, currency)
    if abs(minor) >= 10**MAX_DIGITS:
        raise ValueError(f"{text} {currency} needs more than {MAX_DIGITS} digits")
    return minor


def apply(conn):
    conn.execute("ALTER TABLE postings ADD COLUMN amount_minor INTEGER NOT NULL DEFAULT 0")
    conn.execute("CREATE INDEX postings_by_entry ON postings (entry_id)")
    for code, currency in conn.execute("SELECT code, currency FROM accounts").fetchall():
        money.decimals(currency)  # Refuses an unknown currency even if the account has no postings.
        postings = conn.execute("SELECT id, amount FROM postings WHERE account = ?", (code,)).fetchall()
        conn.executemany(
            "UPDATE postings SET amount_minor = ? WHERE id = ?",
            [(_minor(amount, currency), posting_id) for posting_id, amount in postings],
        )
    conn.execute("ALTER TABLE postings DROP COLUMN amount")
