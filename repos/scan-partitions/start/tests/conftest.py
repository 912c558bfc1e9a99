import pytest

from tracking import database


@pytest.fixture
def db():
    with database.connect() as db:
        db.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public; SET TIME ZONE 'UTC'")
        database.install(db)
        database.add_depot(db, "LDS", "Leeds")
        for barcode in ("P1", "P2", "P3"):
            database.add_parcel(db, barcode, "acme", 500)
        yield db
