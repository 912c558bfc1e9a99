from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from ferries import Desk

HELSINKI = ZoneInfo("Europe/Helsinki")
FEED = {
    "ports": """
        HEL, Helsinki, Europe/Helsinki, 30
        MHQ, Mariehamn, Europe/Mariehamn, 15
        STO, Stockholm, Europe/Stockholm, 30
        KOK, Kokar, Europe/Mariehamn, 5
    """,
    "lines": "west, Westbound, Europe/Helsinki\nisles, Island boats, Europe/Mariehamn",
    "calendars": "daily, mon-sun, 2025-01-01, 2025-12-31",
    "stops": """
        night, HEL, , 17:00
        night, MHQ, 28:20, 28:35
        night, STO, 34:00,
        early, MHQ, , 06:00
        early, KOK, 08:30,
    """,
    "trips": "night, west, daily, Petrel\nearly, isles, daily, Tern",
    "fares": "west, HEL, STO, 6000, 4500",
}


@pytest.fixture
def desk():
    return Desk(FEED)


def test_a_journey_with_a_change(desk):
    assert desk.itinerary("HEL", "KOK", datetime(2025, 6, 10, 12, tzinfo=HELSINKI)) == [
        "2025-06-10, 15 h 30",
        "17:00 Helsinki - 04:20 (+1) Mariehamn, Petrel",
        "1 h 40 in Mariehamn",
        "06:00 (+1) Mariehamn - 08:30 (+1) Kokar, Tern",
    ]


def test_a_board_shows_last_nights_boat(desk):
    desk.delay("night", date(2025, 6, 10), "HEL", 25)
    assert desk.screen("MHQ", datetime(2025, 6, 11, 4, tzinfo=HELSINKI)) == [
        "04:35  Stockholm  Petrel  expected 04:55",
        "06:00  Kokar  Tern",
    ]


def test_a_cancelled_sailing_is_refunded(desk):
    ticket = desk.sell("Aino", "night", date(2025, 6, 13), "HEL", "STO")
    desk.cancel("night", date(2025, 6, 13))
    assert desk.refund(ticket.number, datetime(2025, 6, 13, 16, tzinfo=HELSINKI)) == 12000


def test_the_night_boat_in_october(desk):
    assert desk.sailing("night", date(2025, 10, 25)).calls[-1].arrive.isoformat() == "2025-10-26T08:00:00+01:00"
