import random
import time
from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from tracking import billing, database, move, pages, scans, upkeep
from tracking.errors import InvalidScan, WrongPhase
from tracking.months import Month

NOW = datetime(2026, 3, 15, 12, tzinfo=UTC)
TICK = timedelta(microseconds=1)


def ago(days):
    return NOW - timedelta(days=days)


def scan(db, at=NOW, barcode="P1", kind="sorted"):
    return scans.record(db, barcode, "LDS", kind, at, now=at)


def finish(db):
    assert not all(move.copy_batch(db, 3) for _ in range(100))
    move.switch(db)


def rows(db):
    return db.execute("SELECT id, barcode, kind, scanned_at, note FROM scans ORDER BY id").fetchall()


def partitions(db):
    found = db.execute("SELECT inhrelid::regclass::text FROM pg_inherits WHERE inhparent = 'scans'::regclass")
    return sorted(name.removeprefix("scans_") for (name,) in found)


def test_views_triggers_and_grants_follow_the_table(db):
    db.execute(
        """
        DROP ROLE IF EXISTS "Night desk";
        CREATE ROLE "Night desk";
        GRANT SELECT ON scans TO "Night desk" WITH GRANT OPTION;
        CREATE VIEW "Her report" WITH (security_barrier) AS
            SELECT scans.id, 'scans_old 100%' AS label FROM scans JOIN parcels USING (barcode);
        GRANT SELECT ON "Her report" TO "Night desk";
        CREATE VIEW her_total AS SELECT count(*) FROM "Her report";
        CREATE TABLE seen (id bigint);
        CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO seen VALUES (NEW.id); RETURN NULL; END';
        CREATE TRIGGER see AFTER INSERT ON scans FOR EACH ROW EXECUTE FUNCTION see();
        """
    )
    ids = [scan(db, ago(5))]
    move.prepare(db, now=NOW)
    ids.append(scan(db, ago(4)))
    finish(db)
    ids.append(scan(db, kind="delivered"))
    assert pages.tracking_page(db, "P1").headline == "Delivered"

    move.clean_up(db)
    assert pages.stuck_parcels(db, "LDS", now=NOW) == []
    assert pages.workload(db, "LDS", date(2026, 3, 15), date(2026, 3, 15)) == {date(2026, 3, 15): 1}
    assert db.execute('SELECT * FROM "Her report" ORDER BY id').fetchall() == [(id, "scans_old 100%") for id in ids]
    assert db.execute("SELECT * FROM her_total").fetchone() == (3,)
    assert db.execute("SELECT id FROM seen ORDER BY id").fetchall() == [(id,) for id in ids]
    assert db.execute(
        """
        SELECT has_table_privilege('Night desk', 'scans', 'SELECT WITH GRANT OPTION'),
               has_table_privilege('Night desk', 'scans', 'INSERT'),
               has_table_privilege('Night desk', oid, 'SELECT'), reloptions, to_regclass('scans_old')
        FROM pg_class WHERE relname = 'Her report'
        """
    ).fetchone() == (True, False, True, ["security_barrier=true"], None)
    with pytest.raises(InvalidScan):
        scan(db, barcode="unknown")


def test_corrections_on_either_side_of_the_copying(db):
    ids = [scan(db, ago(days)) for days in (40, 30, 20, 10, 5, 4, 3)]
    move.prepare(db, now=NOW)
    assert move.copy_batch(db, 2)
    scans.correct(db, ids[4], scanned_at=ago(55), now=NOW)
    scans.correct(db, ids[0], scanned_at=ago(1), now=NOW)
    scans.correct(db, ids[3], note="torn", now=NOW)
    scans.void(db, ids[1])
    scans.void(db, ids[2])
    scan(db, ago(58))
    expected = rows(db)
    with database.connect() as other:
        finish(other)
    assert rows(db) == expected


@pytest.mark.parametrize("kept", [0, 1])
def test_no_id_is_given_out_twice(db, kept):
    move.prepare(db, now=NOW)
    assert not move.copy_batch(db)
    ids = [scan(db) for _ in range(3)]
    for id in ids[kept:]:
        scans.void(db, id)
    move.switch(db)
    assert scan(db, kind="delivered") > max(ids)
    assert billing.balance(db, "acme") == 60 + 5 * kept


@pytest.mark.parametrize(
    ("zone", "hours", "oldest", "now"),
    [
        ("Europe/Warsaw", 1, datetime(2025, 11, 30, 23, 30, tzinfo=UTC), datetime(2026, 3, 31, 23, 30, tzinfo=UTC)),
        ("America/Lima", -5, datetime(2025, 11, 1, 0, 30, tzinfo=UTC), datetime(2026, 3, 1, 0, 30, tzinfo=UTC)),
    ],
)
def test_months_are_utc_wherever_the_operator_is(db, zone, hours, oldest, now):
    february = datetime(2026, 2, 1, tzinfo=UTC)
    for at in (oldest, february - TICK, february):
        scan(db, at)
    with database.connect() as laptop:
        laptop.execute(f"SET TIME ZONE '{zone}'")
        move.prepare(laptop, now=now.astimezone(timezone(timedelta(hours=hours))))
        finish(laptop)
        assert partitions(db) == ["2025_11", "2025_12", "2026_01", "2026_02", "2026_03", "2026_04", "2026_05"]
        homes = db.execute("SELECT tableoid::regclass::text FROM scans ORDER BY id").fetchall()
        assert homes == [("scans_2025_11",), ("scans_2026_01",), ("scans_2026_02",)]

        assert upkeep.extend(db, now=datetime(2026, 4, 1, tzinfo=UTC)) == ["scans_2026_06"]
        assert upkeep.extend(laptop, now=datetime(2026, 5, 9, tzinfo=UTC)) == ["scans_2026_07"]
        july = datetime(2026, 7, 1, tzinfo=UTC)
        for at, home in ((july - TICK, "scans_2026_06"), (july, "scans_2026_07")):
            assert db.execute("SELECT tableoid::regclass::text FROM scans WHERE id = %s", [scan(db, at)]).fetchone() == (home,)
        assert upkeep.retire(laptop, Month.parse("2026-02"), now=july) == ["scans_2025_11", "scans_2025_12", "scans_2026_01"]
        assert rows(db)[0][3] == february
        assert laptop.execute("SHOW TIME ZONE").fetchone() == (zone,)


def test_a_month_is_named_the_same_on_any_machine(monkeypatch):
    try:
        for zone in ("EAST-13", "WEST+11"):
            monkeypatch.setenv("TZ", zone)
            time.tzset()
            assert Month.parse("2026-03") == Month(2026, 3)
    finally:
        monkeypatch.undo()
        time.tzset()


def test_steps_come_in_their_order_and_can_be_taken_back(db):
    for days in (3, 2, 1):
        scan(db, ago(days))
    move.prepare(db, now=NOW)
    with pytest.raises(ValueError, match="row"):
        move.copy_batch(db, 0)
    assert move.copy_batch(db, 1)
    assert db.execute("SELECT count(*) FROM scans_new").fetchone() == (1,)
    for step in (move.switch, move.clean_up):
        with pytest.raises(WrongPhase):
            step(db)
    move.abandon(db)
    scan(db)
    expected = rows(db)
    move.prepare(db, now=NOW)
    finish(db)
    assert rows(db) == expected
    assert partitions(db) == ["2026_01", "2026_02", "2026_03", "2026_04", "2026_05"]
    for step in (move.switch, move.abandon, move.copy_batch):
        with pytest.raises(WrongPhase):
            step(db)


@pytest.mark.parametrize("seed", [1, 2])
def test_random_traffic_cannot_tell(db, seed):
    chance = random.Random(seed)
    model, given = {}, []

    def traffic(count):
        for _ in range(count):
            at, roll = ago(chance.randrange(0, 60, 6)), chance.random()
            if roll < 0.45 or not model:
                id = scan(db, at)
                assert id not in given
                given.append(id)
                model[id] = (id, "P1", "sorted", at, None)
                continue
            id = chance.choice(sorted(model))
            if roll < 0.88:
                scans.correct(db, id, scanned_at=at, barcode="P2", note=str(roll), now=NOW)
                model[id] = (id, "P2", "sorted", at, str(roll))
            else:
                scans.void(db, id)
                del model[id]

    traffic(50)
    move.prepare(db, now=NOW)
    for _ in range(12):
        traffic(4)
        move.copy_batch(db, 2)
    finish(db)
    assert rows(db) == sorted(model.values())
    traffic(10)
    move.clean_up(db)
    assert rows(db) == sorted(model.values())
    assert billing.balance(db, "acme") == 5 * len(model)
    assert db.execute("SELECT sum(scans) FROM depot_days").fetchone() == (len(model),)
