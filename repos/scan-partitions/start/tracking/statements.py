"""The itemised statement that goes out with an invoice."""

import csv
import io

from psycopg import Connection

from tracking.errors import NotFound

HEADINGS = ["scan", "barcode", "kind", "day", "cents"]


def statement(db: Connection, invoice: int) -> str:
    """As CSV. A scan that has since been voided or archived keeps its line, without the details."""
    rows = db.execute(
        """
        SELECT scan_id, barcode, kind, (scanned_at AT TIME ZONE 'UTC')::date, cents
        FROM charges LEFT JOIN scans ON scans.id = scan_id
        WHERE invoice = %s
        ORDER BY scan_id
        """,
        [invoice],
    ).fetchall()
    if not rows:
        raise NotFound(f"invoice {invoice}")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([HEADINGS, *rows])
    return text.getvalue()
