from datetime import UTC, datetime, timedelta

import pytest

from tracking import billing, move, pages, scans, upkeep
from tracking.errors import WrongPhase

NOW = datetime(2026, 3, 15, 12, tzinfo=UTC)


def test_scans_survive_the_move(db):
    for days in (50, 20, 20, 1):
        scans.record(db, "P1", "LDS", "sorted", NOW - timedelta(days=days), now=NOW)
    move.prepare(db, now=NOW)
    assert move.copy_batch(db, 2)
    scans.correct(db, 1, note="wet", now=NOW)
    scans.record(db, "P1", "LDS", "delivered", NOW, now=NOW)
    before = scans.history(db, "P1")
    while move.copy_batch(db, 2):
        pass
    move.switch(db)

    assert scans.history(db, "P1") == before
    assert pages.tracking_page(db, "P1").headline == "Delivered"
    assert scans.record(db, "P2", "LDS", "collected", NOW, now=NOW) > 5
    assert billing.balance(db, "acme") == 120
    assert upkeep.extend(db, now=NOW + timedelta(days=31)) == ["scans_2026_06"]


def test_the_switch_waits_for_the_copying(db):
    move.prepare(db, now=NOW)
    with pytest.raises(WrongPhase):
        move.switch(db)
