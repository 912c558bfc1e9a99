import random
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from ferries import Desk, NotFound, Refused

ALAND = ZoneInfo("Europe/Mariehamn")
SPRING, AUTUMN, SUMMER = date(2025, 3, 30), date(2025, 10, 26), date(2025, 6, 10)
DAY = timedelta(days=1)


def desk_of(weekdays="mon-sun", exceptions="", **trips):
    """Trips are written `A 01:00, B 02:00 02:10, C 03:00`. S is in Sweden, and the rest in the line's zone."""
    stops = []
    for trip, text in trips.items():
        for port, *times in map(str.split, text.split(",")):
            stops.append(f"{trip},{port},{times[0]},{times[-1]}")
    return Desk(
        {
            "ports": "\n".join([*(f"{p},{p},Europe/Mariehamn,15" for p in "ABCD"), "S,S,Europe/Stockholm,15"]),
            "lines": "L,L,Europe/Mariehamn",
            "calendars": f"year,{weekdays},2025-01-01,2025-12-31",
            "exceptions": exceptions,
            "stops": "\n".join(stops),
            "trips": "\n".join(f"{trip},L,year,Tern" for trip in trips),
            "fares": "\n".join(f"L,{a},{b},1000,500" for a in "ABCDS" for b in "ABCDS" if a < b),
        }
    )


def at(text):
    """A moment given with its offset, on the islands' clock."""
    return datetime.fromisoformat(f"2025-{text}").astimezone(ALAND)


def shown(moment):
    return moment.isoformat(timespec="minutes")[5:-3]


def departures(sailing):
    return [shown(call.depart) for call in sailing.calls]


def rows(board):
    return [(row.trip, row.day, shown(row.expected)) for row in board]


def boats(journey):
    return [leg.sailing.key for leg in journey.legs]


def test_an_overnight_crossing_takes_as_long_as_ever():
    desk = desk_of(night="A 17:00, B 28:30, S 34:00")
    assert departures(desk.sailing("night", SPRING - DAY)) == ["03-29T17:00+02", "03-30T05:30+03", "03-30T10:00+02"]
    assert departures(desk.sailing("night", AUTUMN - DAY)) == ["10-25T17:00+03", "10-26T03:30+02", "10-26T08:00+01"]


def test_the_day_of_a_change_is_counted_from_its_noon():
    desk = desk_of(early="A 00:30, B 02:30, C 03:30, D 09:00")
    spring = ["03-29T23:30+02", "03-30T01:30+02", "03-30T02:30+02", "03-30T09:00+03"]
    autumn = ["10-26T01:30+03", "10-26T03:30+03", "10-26T03:30+02", "10-26T09:00+02"]
    assert departures(desk.sailing("early", SPRING)) == spring
    assert departures(desk.sailing("early", AUTUMN)) == autumn


def test_a_boat_that_leaves_on_the_eve_of_its_service_day_is_on_that_board():
    desk = desk_of(early="A 00:30, B 02:00")
    assert rows(desk.day_board("A", SPRING - DAY)) == [
        ("early", SPRING - DAY, "03-29T00:30+02"),
        ("early", SPRING, "03-29T23:30+02"),
    ]
    assert desk.day_board("A", SPRING) == []


def test_calendars_name_the_service_day_and_not_the_date_of_leaving():
    exceptions = f"year,{SPRING + 7 * DAY},remove\nyear,{SPRING + 3 * DAY},add"
    desk = desk_of("sun", exceptions, early="A 00:30, B 02:00")
    assert [row for days in range(-2, 15) for row in rows(desk.day_board("A", SPRING + days * DAY))] == [
        ("early", SPRING, "03-29T23:30+02"),
        ("early", SPRING + 3 * DAY, "04-02T00:30+03"),
        ("early", SPRING + 14 * DAY, "04-13T00:30+03"),
    ]


def test_a_crossing_of_several_days_is_on_the_board_when_it_leaves():
    desk = desk_of(long="A 08:00, B 70:00")
    assert rows(desk.day_board("A", AUTUMN)) == [("long", AUTUMN, "10-26T08:00+02")]


def test_the_screen_shows_a_boat_in_the_repeated_hour():
    desk = desk_of(late="A 28:30, B 30:00")
    assert desk.screen("A", at("10-26T01:45+03")) == ["03:30 EET  B  Tern"]
    assert desk.screen("A", at("10-26T01:30+03")) == []
    assert desk.screen("A", at("10-26T03:45+03")) == ["03:30 EET  B  Tern"]


def test_boards_keep_their_order_through_the_repeated_hour():
    desk = desk_of(second="A 03:10, B 05:00", first="A 02:50, B 05:00")
    expected = [("first", AUTUMN, "10-26T03:50+03"), ("second", AUTUMN, "10-26T03:10+02")]
    assert rows(desk.day_board("A", AUTUMN)) == expected
    assert rows(desk.next_departures("A", at("10-26T03:50+03"), 0.5)) == expected


def test_no_change_on_to_a_boat_that_has_left():
    desk = desk_of(feeder="A 25:00, B 27:00", onward="B 27:45, C 30:00")
    desk.delay("feeder", AUTUMN - DAY, "A", 70)
    assert boats(desk.plan("A", "C", at("10-26T00:00+03"))) == [("feeder", AUTUMN - DAY), ("onward", AUTUMN)]


def test_a_change_on_to_a_boat_that_leaves_earlier_by_the_clock():
    desk = desk_of(feeder="A 01:00, B 02:40", onward="B 03:10, C 05:00")
    assert desk.itinerary("A", "C", at("10-26T00:00+03")) == [
        "2025-10-26, 4 h",
        "02:00 A - 03:40 EEST B, Tern",
        "30 min in B",
        "03:10 EET B - 05:00 C, Tern",
    ]


def test_the_first_to_arrive_wins_in_the_repeated_hour():
    for fast, slow in [("01:00", "01:10"), ("01:10", "01:00")]:
        desk = desk_of(fast=f"A {fast}, B 02:50", slow=f"A {slow}, B 03:10")
        assert boats(desk.plan("A", "B", at("10-26T00:00+03"))) == [("fast", AUTUMN)]


def test_two_departures_within_the_repeated_hour_connect():
    desk = desk_of(onward="B 03:05, C 04:00", feeder="A 02:30, B 02:45")
    assert boats(desk.plan("A", "C", at("10-26T03:20+03"))) == [("feeder", AUTUMN), ("onward", AUTUMN)]


def test_a_boat_that_calls_twice_within_the_repeated_hour():
    desk = desk_of(hopper="A 02:50, B 03:00, C 03:20")
    journey = desk.plan("A", "C", at("10-26T03:00+03"))
    assert boats(journey) == [("hopper", AUTUMN)]
    assert (shown(journey.departs), shown(journey.arrives)) == ("10-26T03:50+03", "10-26T03:20+02")


def test_a_change_needs_exactly_the_transfer_time():
    desk = desk_of(feeder="A 08:00, B 09:00", tight="B 09:14, C 10:00", fine="B 09:15, C 11:00")
    assert boats(desk.plan("A", "C", at("06-10T08:00+03"))) == [("feeder", SUMMER), ("fine", SUMMER)]


def test_a_journey_does_not_come_back_through_its_origin():
    desk = desk_of(out="A 08:00, B 09:00", back="B 10:00, A 11:00", on="A 12:00, C 13:00")
    assert shown(desk.plan("A", "C", at("06-10T07:00+03")).arrives) == "06-10T13:00+03"


def test_every_leg_departs_within_48_hours():
    desk = desk_of(boat="A 28:30, B 30:00 30:05, C 32:00")
    for days in (2, 3):
        desk.cancel("boat", AUTUMN - days * DAY)
    assert desk.plan("A", "C", at("10-24T04:30+03")) is None
    assert boats(desk.plan("A", "C", at("10-24T04:31+03"))) == [("boat", AUTUMN - DAY)]
    desk.delay("boat", AUTUMN - DAY, "A", 1)
    assert desk.plan("A", "C", at("10-24T04:31+03")) is None


def test_a_late_boat_can_still_be_caught():
    desk = desk_of(boat="A 20:00, B 22:00")
    desk.delay("boat", SPRING - DAY, "A", 720)
    assert shown(desk.plan("A", "B", at("03-30T09:00+03")).departs) == "03-30T09:00+03"


def test_bad_questions_are_refused():
    desk = desk_of(boat="A 20:00, B 22:00")
    with pytest.raises(ValueError):
        desk.plan("A", "A", at("06-10T08:00+03"))
    with pytest.raises(ValueError):
        desk.plan("A", "B", datetime(2025, 6, 10, 8))
    with pytest.raises(NotFound):
        desk.sailing("boat", date(2026, 1, 1))
    with pytest.raises(NotFound):
        desk.refund(1, at("06-10T08:00+03"))
    for origin, destination in ["BA", "AA"]:
        with pytest.raises(Refused):
            desk.sell("Aino", "boat", SUMMER, origin, destination)
    desk.cancel("boat", SUMMER)
    with pytest.raises(Refused):
        desk.sell("Aino", "boat", SUMMER, "A", "B")


@pytest.mark.parametrize("day", [SPRING - DAY, SPRING, AUTUMN - DAY, AUTUMN], ids=str)
@pytest.mark.parametrize("port", "ABS")
def test_a_ticket_stays_with_its_sailing(day, port):
    desk = desk_of(boat="A 00:30, B 12:00, S 28:30, C 31:00")
    ticket = desk.sell("Aino", "boat", day, port, "C")
    assert [desk.manifest("boat", day + n * DAY) for n in (-1, 0, 1)] == [[], ["Aino"], []]
    desk.cancel("boat", day)
    assert desk.refund(ticket.number, ticket.departs) == ticket.price
    assert desk.manifest("boat", day) == []


def test_check_in_for_a_boat_in_the_repeated_hour():
    desk = desk_of(boat="A 28:30, B 30:00")
    ticket = desk.sell("Aino", "boat", AUTUMN - DAY, "A", "B")
    assert shown(ticket.departs) == "10-26T03:30+02"
    for now in ["10-26T01:29+03", "10-26T03:21+02"]:
        with pytest.raises(Refused):
            desk.check_in(ticket.number, at(now))
    desk.check_in(ticket.number, at("10-26T03:45+03"))
    desk.delay("boat", AUTUMN - DAY, "A", 60)
    assert desk.compensation(ticket.number) == 250


def test_fares_follow_the_real_crossing():
    desk = desk_of(six="A 23:00, B 29:00", five="A 23:00, B 28:00", peak="A 38:30, B 40:00")
    assert desk.sell("Aino", "six", AUTUMN - DAY, "A", "B").price == 1500
    assert desk.sell("Aino", "five", SPRING - DAY, "A", "B").price == 1000
    assert desk.sell("Aino", "peak", SPRING - DAY, "A", "B").price == 1250
    assert desk.sell("Aino", "peak", AUTUMN - DAY, "A", "B").price == 1000


# Zones that trade with each other, and the moments at which one of them changes its clocks.
SEAS = [
    (["Europe/Helsinki", "Europe/Stockholm"], ["2025-03-30T01:00", "2025-10-26T01:00"]),
    (["Atlantic/Azores", "Atlantic/Reykjavik"], ["2025-03-30T01:00", "2025-10-26T01:00"]),
    (["Pacific/Auckland", "Pacific/Pago_Pago"], ["2025-04-05T14:00", "2025-09-27T14:00"]),
    (["Australia/Lord_Howe", "Australia/Sydney"], ["2025-04-05T15:00", "2025-10-04T15:30"]),
    (["America/St_Johns", "America/Halifax"], ["2025-03-09T05:30", "2025-11-02T04:30"]),
]


def minute(moment):
    return int(moment.timestamp()) // 60


def moment(minutes, zone):
    return datetime.fromtimestamp(minutes * 60, zone)


class World:
    """A random network around a change of the clocks, worked out in whole minutes since 1970."""

    def __init__(self, rng, names, change):
        zones = [ZoneInfo(name) for name in names]
        self.change = minute(datetime.fromisoformat(change).replace(tzinfo=UTC))
        self.zones = {port: zones[port == "D"] for port in "ABCD"}
        self.transfer = {port: rng.choice([0, 10, 20]) for port in "ABCD"}
        today = moment(self.change, zones[0]).date()
        days = [today + n * DAY for n in range(-3, 4)]
        self.sailings, stops, trips, reports = {}, [], [], []
        for trip in "stuvwxyz":
            line = int(rng.random() < 0.25)
            origins = {day: minute(datetime.combine(day, time(12), zones[line])) - 720 for day in days}
            aim = self.change + 10 * rng.randint(-14, 6) - origins[today - rng.randrange(3) * DAY]
            offset, times = (aim if aim >= 0 and rng.random() < 0.85 else 10 * rng.randrange(6)), []
            for port in rng.sample("ABCD", rng.randint(2, 3)):
                times.append((port, offset, offset := offset + rng.choice([0, 10, 30])))
                stops.append(",".join([trip, port, *(f"{t // 60:02d}:{t % 60:02d}" for t in times[-1][1:])]))
                offset += rng.choice([10, 20, 40, 70, 900])
            trips.append(f"{trip},{line},week,Tern")
            for day, origin in origins.items():
                delay, cancelled = rng.choice([0, 0, 0, 20, 60, 130]), rng.random() < 0.12
                reports.append((trip, day, times[0][0], delay, cancelled))
                calls, arrives = [], origin + times[0][1]
                for n, (port, arrive, depart) in enumerate(times):
                    leaves = max(origin + depart + (0 if n else delay), arrives + min(10, depart - arrive))
                    calls.append((port, origin + arrive, origin + depart, arrives, leaves))
                    if n + 1 < len(times):
                        arrives = leaves + times[n + 1][1] - depart
                self.sailings[trip, day] = calls, cancelled
        self.desk = Desk(
            {
                "ports": "\n".join(f"{p},{p},{self.zones[p].key},{self.transfer[p]}" for p in "ABCD"),
                "lines": f"0,Home,{names[0]}\n1,Away,{names[1]}",
                "calendars": f"week,mon-sun,{days[0]},{days[-1]}",
                "stops": "\n".join(stops),
                "trips": "\n".join(trips),
                "fares": "\n".join(f"{n},{a},{b},1000," for n in "01" for a in "ABCD" for b in "ABCD" if a < b),
            }
        )
        self.reports = reports

    def disrupt(self):
        for trip, day, port, delay, cancelled in self.reports:
            self.desk.delay(trip, day, port, delay)
            if cancelled:
                self.desk.cancel(trip, day)

    def text(self, minutes, port):
        return moment(minutes, self.zones[port]).isoformat()

    def leaving(self, port):
        for (trip, day), (calls, cancelled) in self.sailings.items():
            for here, _, scheduled, _, expected in calls[:-1]:
                if here == port:
                    yield scheduled, expected, trip, day, cancelled

    def earliest(self, origin, after):
        rides = [
            (first[0], first[4], last[0], last[3])
            for calls, cancelled in self.sailings.values()
            for n, first in enumerate(calls)
            for last in calls[n + 1 :]
            if not cancelled and after <= first[4] < after + 48 * 60
        ]
        best = {}
        for _ in "ABCD":
            for start, leaves, end, arrives in rides:
                if start == origin or (start in best and best[start] + self.transfer[start] <= leaves):
                    best[end] = min(arrives, best.get(end, arrives))
        return best


@pytest.fixture(params=[(names, change) for names, changes in SEAS for change in changes], ids=lambda p: p[0][0] + p[1])
def chance(request):
    rng = random.Random(repr(request.param))
    return rng, World(rng, *request.param)


def test_random_boards_agree_with_counting_minutes(chance):
    rng, world = chance
    world.disrupt()

    def listed(board):
        return [(r.scheduled.isoformat(), r.expected.isoformat(), r.trip, r.day, r.cancelled) for r in board]

    for port, zone in world.zones.items():
        known = list(world.leaving(port))
        for days in (-1, 0, 1):
            day = moment(world.change, zone).date() + days * DAY
            found = sorted((r for r in known if moment(r[0], zone).date() == day), key=lambda r: (r[0], r[2]))
            wanted = [(world.text(a, port), world.text(b, port), *rest) for a, b, *rest in found]
            assert listed(world.desk.day_board(port, day)) == wanted
        for _ in range(5):
            now, hours = world.change + 10 * rng.randint(-24, 9), rng.choice([0.5, 1, 3])
            found = sorted((r for r in known if now <= r[1] < now + hours * 60), key=lambda r: r[1:3])
            wanted = [(world.text(a, port), world.text(b, port), *rest) for a, b, *rest in found]
            assert listed(world.desk.next_departures(port, moment(now, rng.choice([zone, UTC])), hours)) == wanted


def test_random_journeys_agree_with_trying_every_ride(chance):
    rng, world = chance
    world.disrupt()
    for _ in range(20):
        origin, destination = rng.sample("ABCD", 2)
        after = world.change + 10 * rng.randint(-18, 6) - rng.choice([0, 0, 0, 48 * 60])
        journey = world.desk.plan(origin, destination, moment(after, world.zones[origin]))
        best = world.earliest(origin, after).get(destination)
        if best is None:
            assert journey is None
            continue
        assert journey.arrives.isoformat() == world.text(best, destination)
        port, ready = origin, after
        for leg in journey.legs:
            calls, cancelled = world.sailings[leg.sailing.key]
            first, last = calls[leg.board], calls[leg.alight]
            assert not cancelled and leg.board < leg.alight
            assert first[0] == port and ready <= first[4] < after + 48 * 60
            assert leg.departs.isoformat() == world.text(first[4], port)
            port, ready = last[0], last[3] + world.transfer[last[0]]
        assert port == destination


def test_random_tickets_agree_with_counting_minutes(chance):
    rng, world = chance
    desk, sold = world.desk, []
    for (trip, day), (calls, cancelled) in world.sailings.items():
        first, last = rng.choice(calls[:-1]), calls[-1]
        ticket = desk.sell(f"{trip} {day}", trip, day, first[0], last[0])
        assert ticket.departs.isoformat() == world.text(first[2], first[0])
        sold.append((ticket, trip, day, first, last, cancelled))
    world.disrupt()
    for ticket, trip, day, (port, _, scheduled, _, expected), (_, due, _, arrives, _), cancelled in sold:
        assert desk.manifest(trip, day) == [f"{trip} {day}"]
        if rng.random() < 0.5:
            notice = rng.choice([1440, 1439, 120, 119])
            percent = 100 if cancelled or expected - scheduled > 90 else {1440: 100, 119: 0}.get(notice, 50)
            assert desk.refund(ticket.number, moment(scheduled - notice, world.zones[port])) == (
                ticket.price * percent // 100
            )
            continue
        ahead = rng.choice([181, 180, 60, 10, 9])
        now = moment(expected - ahead, world.zones[port])
        if cancelled or ahead in (181, 9):
            with pytest.raises(Refused):
                desk.check_in(ticket.number, now)
            assert desk.compensation(ticket.number) == 0
        else:
            desk.check_in(ticket.number, now)
            quarters = min((arrives - due) // 60, 2)
            assert desk.compensation(ticket.number) == (ticket.price * quarters + 2) // 4
