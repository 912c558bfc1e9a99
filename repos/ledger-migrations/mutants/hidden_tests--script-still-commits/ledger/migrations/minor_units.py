"""Version 3: amounts become whole numbers of minor units."""

from .. import money


def apply(conn):
    conn.executescript(
        """
        ALTER TABLE postings ADD COLUMN amount_minor INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX postings_by_entry ON postings (entry_id);
        """
    )
    for code, currency in conn.execute("SELECT code, currency FROM accounts").fetchall():
        money.decimals(currency)  # Refuses an unknown currency even if the account has no postings.
        postings = conn.execute("SELECT id, amount FROM postings WHERE account = ?", (code,)).fetchall()
        conn.executemany(
            "UPDATE postings SET amount_minor = ? WHERE id = ?",
            [(money.parse(amount, currency), posting_id) for posting_id, amount in postings],
        )
    conn.execute("ALTER TABLE postings DROP COLUMN amount")
