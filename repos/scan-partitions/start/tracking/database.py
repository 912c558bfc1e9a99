import os
from pathlib import Path

import psycopg
from psycopg import Connection


def connect(url: str | None = None) -> Connection:
    return psycopg.connect(url or os.environ["DATABASE_URL"], autocommit=True)


def install(db: Connection) -> None:
    """Set up an empty database as production is today."""
    with db.transaction():
        db.execute(Path(__file__).with_name("schema.sql").read_text())


def add_depot(db: Connection, code: str, name: str) -> None:
    db.execute("INSERT INTO depots VALUES (%s, %s)", [code, name])


def add_parcel(db: Connection, barcode: str, sender: str, grams: int) -> None:
    db.execute("INSERT INTO parcels VALUES (%s, %s, %s)", [barcode, sender, grams])
