from datetime import date

import pytest

from ledger import Books, Contacts, connect, migrate, schema_version


@pytest.fixture
def conn():
    conn = connect(":memory:")
    migrate(conn, target=2)
    conn.executescript(
        """
        INSERT INTO accounts VALUES ('1000', 'Bank', 'EUR'), ('4000', 'Sales', 'EUR');
        INSERT INTO entries VALUES (1, '2025-01-06', 'Invoice 1');
        INSERT INTO postings VALUES (1, 1, '1000', '19.99'), (2, 1, '4000', '-19.99');
        INSERT INTO contacts VALUES (7, 'Corner Bakery', 'Customer', 'T-1');
        INSERT INTO notes VALUES (1, 7, 'Pays on Fridays');
        """
    )
    yield conn
    conn.close()


def test_pending_migrations_are_applied_once(conn):
    assert migrate(conn) == [3, 4]
    assert migrate(conn) == []
    assert schema_version(conn) == 4


def test_contacts_survive(conn):
    migrate(conn)
    assert Contacts(conn).names("customer") == ["Corner Bakery"]


def test_notes_survive(conn):
    migrate(conn)
    assert Contacts(conn).notes(7) == ["Pays on Fridays"]


def test_amounts_survive(conn):
    migrate(conn)
    assert Books(conn).balance("1000") == "19.99"


def test_upgraded_books_take_new_entries(conn):
    migrate(conn)
    books = Books(conn)
    books.post(date(2025, 2, 3), "Invoice 2", {"1000": "5", "4000": "-5.00"})
    assert books.trial_balance() == {"EUR": 0}
