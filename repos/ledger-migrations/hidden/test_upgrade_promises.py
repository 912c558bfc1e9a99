import random
import sqlite3
from contextlib import closing

import pytest

from ledger import (
    MIGRATIONS,
    Books,
    Contacts,
    Migration,
    MigrationError,
    connect,
    migrate,
    rebuild_table,
    schema_version,
)


@pytest.fixture
def conn(tmp_path):
    with closing(connect(tmp_path / "books.db")) as conn:
        conn.execute("PRAGMA synchronous = OFF")
        migrate(conn, target=2)
        conn.executescript(
            """
            INSERT INTO accounts VALUES ('1000', 'Bank', 'EUR'), ('4000', 'Sales', 'EUR');
            INSERT INTO entries VALUES (1, '2025-01-06', 'Invoice 1');
            INSERT INTO postings VALUES (1, 1, '1000', '12.50'), (2, 1, '4000', '-12.50');
            INSERT INTO contacts VALUES (7, 'Corner Bakery', 'Customer', 'T-1'), (9, 'Mill', ' SUPPLIER ', NULL);
            INSERT INTO notes VALUES (1, 7, 'Pays on Fridays'), (2, 9, 'Closed in August'), (5, 7, 'New owner');
            INSERT INTO mandates VALUES ('M-1', 7), ('M-2', 9);
            """
        )
        yield conn


def rows(conn, sql):
    return [tuple(row) for row in conn.execute(sql)]


def snapshot(conn):
    schema = rows(conn, "SELECT type, name, sql FROM sqlite_master ORDER BY name")
    content = {name: rows(conn, f'SELECT * FROM "{name}" ORDER BY 1') for kind, name, _ in schema if kind == "table"}
    return schema_version(conn), schema, content


def assert_ready_for_use(conn):
    assert not conn.in_transaction
    assert rows(conn, "PRAGMA foreign_keys") == [(1,)]


def upgraded_amounts(conn, currency, amounts):
    conn.execute("INSERT INTO accounts VALUES ('2000', 'Other', ?)", (currency,))
    conn.executemany("INSERT INTO postings (entry_id, account, amount) VALUES (1, '2000', ?)", [(a,) for a in amounts])
    migrate(conn)
    return [minor for (minor,) in rows(conn, "SELECT amount_minor FROM postings WHERE account = '2000' ORDER BY id")]


def with_fifth(apply):
    return (*MIGRATIONS, Migration(5, "next release", apply))


def test_notes_and_mandates_are_in_the_file_afterwards(conn, tmp_path):
    migrate(conn)
    with closing(connect(tmp_path / "books.db")) as reopened:
        contacts = Contacts(reopened)
        assert schema_version(reopened) == 4
        assert contacts.notes(7) == ["Pays on Fridays", "New owner"]
        assert contacts.notes(9) == ["Closed in August"]
        assert (contacts.mandates(7), contacts.mandates(9)) == (["M-1"], ["M-2"])


def test_notes_and_mandates_can_be_added(conn):
    migrate(conn)
    contacts = Contacts(conn)
    contacts.add_note(9, "Open again")
    contacts.add_mandate(9, "M-3")
    assert contacts.notes(9) == ["Closed in August", "Open again"]
    assert contacts.mandates(9) == ["M-2", "M-3"]


def test_a_new_file_works():
    with closing(connect(":memory:")) as conn:
        assert migrate(conn) == [1, 2, 3, 4]
        contacts = Contacts(conn)
        contact = contacts.add("Mill", "supplier")
        contacts.add_note(contact, "First order")
        assert contacts.notes(contact) == ["First order"]


def test_removing_a_contact_still_removes_what_is_theirs(conn):
    migrate(conn)
    Contacts(conn).remove(7)
    assert rows(conn, "SELECT contact_id FROM notes UNION ALL SELECT contact_id FROM mandates") == [(9,), (9,)]


def test_a_note_still_needs_a_contact(conn):
    migrate(conn)
    assert_ready_for_use(conn)
    with pytest.raises(sqlite3.IntegrityError):
        Contacts(conn).add_note(99, "Nobody")


def test_contacts_follow_the_new_rules(conn):
    migrate(conn)
    contacts = Contacts(conn)
    contacts.add("Mill", "supplier")
    assert contacts.names("supplier") == ["Mill", "Mill"]
    with pytest.raises(sqlite3.IntegrityError):
        contacts.add("Other", "friend")


def test_tax_ids_are_still_unique_and_fixed(conn):
    migrate(conn)
    with pytest.raises(sqlite3.IntegrityError):
        Contacts(conn).add("Other", "customer", "T-1")
    with pytest.raises(sqlite3.IntegrityError):
        conn.execute("UPDATE contacts SET tax_id = 'T-2' WHERE id = 7")


def test_no_working_table_is_left(conn):
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name"
    before = rows(conn, tables)
    migrate(conn)
    assert rows(conn, tables) == before


def test_every_amount_of_cents_is_kept(conn):
    cents = range(-300, 301)
    assert upgraded_amounts(conn, "USD", [f"{cent / 100:.2f}" for cent in cents]) == list(cents)


def test_amounts_with_few_decimals(conn):
    assert upgraded_amounts(conn, "GBP", ["5", "-5", "0.5", "-0.5", "1.1", "0"]) == [500, -500, 50, -50, 110, 0]


def test_a_currency_with_three_decimals(conn):
    assert upgraded_amounts(conn, "KWD", ["1.005", "-1.001", "2.5"]) == [1005, -1001, 2500]
    assert Books(conn).balance("1000") == "12.50"


def test_a_currency_without_decimals(conn):
    assert upgraded_amounts(conn, "JPY", ["1999", "-7"]) == [1999, -7]


def test_very_large_amounts(conn):
    amounts = ["1234567890123456.79", "-9999999999999999.99"]
    assert upgraded_amounts(conn, "EUR", amounts) == [123456789012345679, -999999999999999999]


def test_an_unknown_currency_leaves_the_file_as_it_was(conn):
    conn.execute("UPDATE accounts SET currency = 'EUT' WHERE code = '4000'")
    before = snapshot(conn)
    with pytest.raises(MigrationError):
        migrate(conn)
    assert snapshot(conn) == before
    assert_ready_for_use(conn)


def test_an_unknown_currency_is_refused_on_an_unused_account(conn):
    conn.execute("INSERT INTO accounts VALUES ('2000', 'Other', 'EUT')")
    with pytest.raises(MigrationError):
        migrate(conn)
    assert schema_version(conn) == 2


def test_the_upgrade_works_once_the_currency_is_corrected(conn):
    conn.execute("UPDATE accounts SET currency = 'EUT' WHERE code = '4000'")
    with pytest.raises(MigrationError):
        migrate(conn)
    conn.execute("UPDATE accounts SET currency = 'EUR' WHERE code = '4000'")
    assert migrate(conn) == [3, 4]
    assert Books(conn).balance("4000") == "-12.50"


def test_a_failure_keeps_the_migrations_before_it(conn):
    conn.execute("UPDATE contacts SET kind = 'friend' WHERE id = 9")
    with pytest.raises(MigrationError):
        migrate(conn)
    assert schema_version(conn) == 3
    assert Books(conn).balance("1000") == "12.50"
    assert_ready_for_use(conn)
    conn.execute("UPDATE contacts SET kind = 'supplier' WHERE id = 9")
    assert migrate(conn) == [4]
    assert Contacts(conn).notes(9) == ["Closed in August"]


def test_a_failure_after_a_rebuild_undoes_it(conn):
    def apply(conn):
        rebuild_table(conn, "entries", "id INTEGER PRIMARY KEY, day TEXT NOT NULL")
        raise RuntimeError("changed our mind")

    migrate(conn)
    before = snapshot(conn)
    with pytest.raises(MigrationError):
        migrate(conn, migrations=with_fifth(apply))
    assert snapshot(conn) == before
    assert_ready_for_use(conn)


def test_a_migration_that_breaks_a_reference_is_undone(conn):
    migrate(conn)
    before = snapshot(conn)
    with pytest.raises(MigrationError):
        migrate(conn, migrations=with_fifth(lambda conn: conn.execute("DELETE FROM contacts WHERE id = 7")))
    assert snapshot(conn) == before
    assert_ready_for_use(conn)


def test_references_may_be_broken_midway(conn):
    def apply(conn):
        conn.execute("UPDATE accounts SET code = 'A' || code")
        conn.execute("UPDATE postings SET account = 'A' || account")

    assert migrate(conn, migrations=with_fifth(apply)) == [3, 4, 5]
    assert Books(conn).balance("A1000") == "12.50"


def test_other_tables_can_be_rebuilt(conn):
    def apply(conn):
        entries = "id INTEGER PRIMARY KEY, day TEXT NOT NULL, title TEXT NOT NULL, locked INTEGER NOT NULL DEFAULT 0"
        rebuild_table(conn, "entries", entries, {"title": "upper(memo)"})
        rebuild_table(conn, "accounts", "code TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, currency TEXT NOT NULL")

    migrate(conn, migrations=with_fifth(apply))
    assert rows(conn, "SELECT * FROM entries") == [(1, "2025-01-06", "INVOICE 1", 0)]
    assert Books(conn).balance("1000") == "12.50"
    conn.execute("DELETE FROM entries")
    assert rows(conn, "SELECT * FROM postings") == []


def test_a_target_stops_the_upgrade(conn):
    assert migrate(conn, target=3) == [3]
    assert schema_version(conn) == 3
    assert_ready_for_use(conn)


def test_a_newer_file_is_refused(conn):
    with pytest.raises(MigrationError):
        migrate(conn, target=1)
    conn.execute("PRAGMA user_version = 9")
    with pytest.raises(MigrationError):
        migrate(conn)
    assert_ready_for_use(conn)


def test_a_file_at_its_target_is_left_alone(conn):
    before = snapshot(conn)
    assert migrate(conn, target=2) == []
    assert snapshot(conn) == before
    assert_ready_for_use(conn)
    with closing(connect(":memory:")) as empty:
        assert migrate(empty, target=0) == []


@pytest.mark.parametrize("target", [-1, 5])
def test_a_target_that_is_no_version_is_refused(conn, target):
    with pytest.raises(MigrationError):
        migrate(conn, target=target)
    assert schema_version(conn) == 2


def test_migrations_with_a_gap_are_refused(conn):
    with pytest.raises(MigrationError):
        migrate(conn, migrations=(*MIGRATIONS, Migration(6, "too far", lambda conn: None)))
    assert schema_version(conn) == 2


def test_only_a_table_that_exists_can_be_rebuilt(conn):
    with pytest.raises(ValueError):
        rebuild_table(conn, "invoices", "id INTEGER PRIMARY KEY")


def test_postings_are_indexed_by_account_and_by_entry(conn):
    migrate(conn)
    indexed = "SELECT info.name FROM pragma_index_list('postings') AS list, pragma_index_info(list.name) AS info"
    assert {"account", "entry_id"} <= {name for (name,) in rows(conn, indexed)}


def test_postings_keep_only_the_new_amount(conn):
    migrate(conn)
    assert {row[1] for row in rows(conn, "PRAGMA table_info(postings)")} == {"id", "entry_id", "account", "amount_minor"}


@pytest.mark.parametrize("seed", range(8))
def test_random_books_survive_a_refusal_and_the_upgrade(seed):
    rng = random.Random(seed)
    places = {"EUR": 2, "JPY": 0, "KWD": 3, "CHF": 2}
    postings = []
    with closing(connect(":memory:")) as conn:
        migrate(conn, target=2)
        conn.executemany("INSERT INTO accounts VALUES (?, 'Account', ?)", [(c.lower(), c) for c in places])
        conn.execute("INSERT INTO entries VALUES (1, '2025-01-06', 'Opening')")
        for number in sorted(rng.sample(range(1, 500), 40)):
            currency, sign = rng.choice(list(places)), rng.choice(["", "-"])
            written = rng.randint(0, places[currency])
            whole, fraction = rng.randrange(10 ** rng.randint(1, 18 - places[currency])), rng.randrange(10**written)
            text = f"{sign}{whole}.{fraction:0{written}d}" if written else f"{sign}{whole}"
            conn.execute("INSERT INTO postings VALUES (?, 1, ?, ?)", (number, currency.lower(), text))
            minor = (whole * 10**written + fraction) * 10 ** (places[currency] - written)
            postings.append((number, currency.lower(), -minor if sign else minor))
        kinds = {number: rng.choice(["customer", "supplier"]) for number in sorted(rng.sample(range(1, 99), 6))}
        for number, kind in kinds.items():
            typed = rng.choice([kind, kind.upper(), f" {kind.title()} "])
            conn.execute("INSERT INTO contacts VALUES (?, ?, ?, NULL)", (number, f"Firm {number}", typed))
        for number in range(10):
            conn.execute("INSERT INTO notes VALUES (?, ?, 'Note')", (number, rng.choice(list(kinds))))
            conn.execute("INSERT INTO mandates VALUES (?, ?)", (f"M-{number}", rng.choice(list(kinds))))
        untouched = {table: snapshot(conn)[2][table] for table in ("accounts", "entries", "notes", "mandates")}

        mistyped = rng.choice(list(places))
        conn.execute("UPDATE accounts SET currency = 'XXT' WHERE currency = ?", (mistyped,))
        before = snapshot(conn)
        with pytest.raises(MigrationError):
            migrate(conn)
        assert snapshot(conn) == before
        conn.execute("UPDATE accounts SET currency = ? WHERE currency = 'XXT'", (mistyped,))

        assert migrate(conn, target=rng.randint(2, 4)) + migrate(conn) == [3, 4]
        assert rows(conn, "SELECT id, account, amount_minor FROM postings ORDER BY id") == postings
        assert rows(conn, "SELECT id, kind FROM contacts ORDER BY id") == list(kinds.items())
        assert {table: snapshot(conn)[2][table] for table in untouched} == untouched
        assert_ready_for_use(conn)
