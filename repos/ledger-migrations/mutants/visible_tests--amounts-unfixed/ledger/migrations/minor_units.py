"""Version 3: amounts become whole numbers of minor units."""

from .. import money


def apply(conn):
    conn.execute("ALTER TABLE postings ADD COLUMN amount_minor INTEGER NOT NULL DEFAULT 0")
    conn.execute("CREATE INDEX postings_by_entry ON postings (entry_id)")
    for code, currency in conn.execute("SELECT code, currency FROM accounts").fetchall():
        conn.execute(
            "UPDATE postings SET amount_minor = CAST(amount * ? AS INTEGER) WHERE account = ?",
            (10 ** money.decimals(currency), code),
        )
    conn.execute("ALTER TABLE postings DROP COLUMN amount")
