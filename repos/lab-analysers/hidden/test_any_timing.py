"""The test answers every call to the outside world itself, so each interleaving is forced and none takes real time."""

import asyncio
import functools
import random
from collections import Counter
from dataclasses import dataclass

import pytest

from bench import Analyser, Assay, Clot, InstrumentError, Lab, NotAccepted, Priority, Refused

ASSAYS = [Assay("K", "mmol/L", top=50, curve_lasts=100), Assay("NA", "mmol/L", top=50, curve_lasts=100)]
STRAIGHT = [(0, 0), (10, 10)]


def in_a_loop(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


async def turns(count=30):
    """Let the loop go round. Thirty times is enough for all that needs no answer from outside."""
    for _ in range(count):
        await asyncio.sleep(0)


@dataclass(eq=False)
class Call:
    about: tuple
    future: asyncio.Future


class World:
    """A call stays in its list until the test answers it, even if its caller has gone."""

    def __init__(self, positions=1, doses=1000):
        self.time, self.positions = 0, positions
        self.calibrating, self.measuring, self.sending, self.sleeping = [], [], [], []
        self.calibrations, self.measurements, self.accepted, self.peak = [], [], [], 0
        self.samples = {}
        self.lab = Lab(ASSAYS, [Analyser("one", positions, ("K", "NA", "CA"))], self, self, self)
        for assay in ("K", "NA"):
            self.lab.load_reagent("one", assay, "lot 7", doses)

    def now(self):
        return self.time

    async def _wait(self, calls, *about):
        calls.append(Call(about, asyncio.get_running_loop().create_future()))
        return await calls[-1].future

    async def sleep(self, seconds):
        await self._wait(self.sleeping, seconds)

    async def calibrate(self, analyser, assay):
        self.calibrations.append((analyser, assay))
        return await self._wait(self.calibrating, assay)

    async def measure(self, analyser, barcode, assay, dilution):
        self.measurements.append((analyser, barcode, assay, dilution))
        self.peak = max(self.peak, len(self.measuring) + 1)
        return await self._wait(self.measuring, barcode, assay, dilution)

    async def send(self, report):
        await self._wait(self.sending, report)

    def answer(self, calls, outcome=None, index=0):
        call = calls.pop(index)
        if calls is self.sending and outcome is None:
            self.accepted.append(call.about[0])
        if not call.future.done():
            (call.future.set_exception if isinstance(outcome, Exception) else call.future.set_result)(outcome)

    async def reply(self, calls, outcome=None, index=0):
        self.answer(calls, outcome, index)
        await turns()

    def order(self, barcode, assay="K", priority=Priority.ROUTINE, volume=5000):
        if barcode not in self.samples:
            self.samples[barcode] = self.lab.receive(barcode, "Patient", volume)
        return self.lab.order(barcode, assay, priority)

    async def warm_up(self):
        """Leaves valid curves, and no other trace."""
        for assay in ("K", "NA"):
            self.order("WARM", assay)
        await self.finish()
        self.calibrations, self.measurements, self.accepted = [], [], []
        return self

    async def finish(self):
        await turns()
        for _ in range(200):
            waiting = [(self.calibrating, STRAIGHT), (self.measuring, 4.0), (self.sending, None), (self.sleeping, None)]
            if not any(calls for calls, _ in waiting):
                break
            for calls, outcome in waiting:
                while calls:
                    self.answer(calls, outcome)
            await turns()
        drained = asyncio.ensure_future(self.lab.drain())
        await turns()
        assert drained.done() and self.peak <= self.positions

    async def check_that_every_position_works(self):
        await self.finish()
        for number in range(self.positions + 1):
            self.order(f"CHECK{number}")
        await turns()
        if self.calibrating:
            await self.reply(self.calibrating, STRAIGHT)
        assert len(self.measuring) == self.positions
        await self.finish()

    def tubes(self):
        return [call.about[0] for call in self.measuring]

    def reported(self):
        return [(report.number, [line.order for line in report.lines]) for report in self.accepted]


@in_a_loop
async def test_positions_go_by_priority_and_then_by_age():
    world = await World().warm_up()
    world.order("S0")
    await turns()
    priorities = [Priority.ROUTINE, Priority.STAT, Priority.URGENT, Priority.STAT, Priority.STAT]
    orders = [world.order(f"S{n}", priority=priority) for n, priority in enumerate(priorities, start=1)]
    await turns()
    world.lab.withdraw(orders[3])
    await turns()
    assert (world.tubes(), world.lab.queue_length("one")) == (["S0"], 4)
    await world.finish()
    assert [barcode for _, barcode, _, _ in world.measurements] == ["S0", "S2", "S5", "S3", "S1"]


@pytest.mark.parametrize("others", [0, 1])
@in_a_loop
async def test_a_clot_costs_no_position(others):
    world = await World().warm_up()
    clotted = [world.order("S1", assay) for assay in ("K", "NA", "K")]
    rest = [world.order("S2") for _ in range(others)]
    await turns()
    await world.reply(world.measuring, Clot("clot"))
    assert [order.status for order in clotted] == ["rejected"] * 3
    await world.check_that_every_position_works()
    assert all(order.status == "done" for order in rest)
    with pytest.raises(Refused):
        world.order("S1")


@pytest.mark.parametrize("delay", range(8))
@in_a_loop
async def test_a_withdrawal_just_as_the_position_is_handed_over(delay):
    world = await World().warm_up()
    first, second, third = (world.order(barcode) for barcode in ("S1", "S2", "S3"))
    await turns()
    world.answer(world.measuring, 4.0)
    await turns(delay)
    assert world.lab.withdraw(second)
    await world.check_that_every_position_works()
    assert [order.status for order in (first, second, third)] == ["done", "withdrawn", "done"]


@pytest.mark.parametrize("outcome", [4.0, 70.0, Clot("clot"), InstrumentError("lamp")], ids=repr)
@in_a_loop
async def test_a_withdrawn_measurement_keeps_its_position_and_its_answer_is_ignored(outcome):
    world = await World().warm_up()
    first, second = world.order("S1"), world.order("S1", "NA")
    await turns()
    assert world.lab.withdraw(first, "wrong patient")
    assert first.status == "withdrawn"
    await turns()
    assert not world.lab.withdraw(first)
    await turns()
    assert [call.about for call in world.measuring] == [("S1", "K", 1)]
    await world.reply(world.measuring, outcome)
    assert [call.about for call in world.measuring] == [("S1", "NA", 1)]
    await world.check_that_every_position_works()
    assert (first.status, first.value, first.note, second.status) == ("withdrawn", None, "wrong patient", "done")
    assert not world.samples["S1"].clotted


@pytest.mark.parametrize("outcome", [4.0, 70.0, InstrumentError("lamp")], ids=repr)
@pytest.mark.parametrize("delay", range(5))
@in_a_loop
async def test_a_withdrawal_just_as_the_instrument_answers(outcome, delay):
    world = await World().warm_up()
    first, second = world.order("S1"), world.order("S2")
    await turns()
    world.answer(world.measuring, outcome)
    await turns(delay)
    in_time = world.lab.withdraw(first)
    await world.check_that_every_position_works()
    assert (first.status == "withdrawn", second.status) == (in_time, "done")


@in_a_loop
async def test_a_rejected_measurement_keeps_its_position():
    world = await World(positions=2).warm_up()
    orders = [world.order("S1"), world.order("S1", "NA"), world.order("S2"), world.order("S3")]
    await turns()
    await world.reply(world.measuring, Clot("clot"))
    assert [order.status for order in orders] == ["rejected", "rejected", "open", "open"]
    assert world.tubes() == ["S1", "S2"]
    await world.check_that_every_position_works()


@in_a_loop
async def test_a_withdrawn_order_is_reported_at_once_but_drain_waits_for_the_instrument():
    world = await World().warm_up()
    order = world.order("S1")
    await turns()
    world.lab.withdraw(order)
    await turns()
    await world.reply(world.sending)
    drained = asyncio.ensure_future(world.lab.drain())
    await turns()
    assert order.reported and not drained.done()
    await world.reply(world.measuring, 4.0)
    assert drained.done()


@in_a_loop
async def test_a_dilution_keeps_its_position():
    world = await World().warm_up()
    high, higher, top = world.order("S1"), world.order("S2"), world.order("S3")
    await turns()
    for signal in (50.5, 6.127, 70.0, 51.0, 50.0):
        await world.reply(world.measuring, signal)
    assert [m[1:] for m in world.measurements] == [
        ("S1", "K", 1),
        ("S1", "K", 10),
        ("S2", "K", 1),
        ("S2", "K", 10),
        ("S3", "K", 1),
    ]
    assert [(order.status, order.value) for order in (high, higher, top)] == [
        ("done", 61.3),
        ("failed", None),
        ("done", 50),
    ]
    assert (world.samples["S1"].volume, world.lab.doses("one", "K"), high.lot) == (4980, 994, "lot 7")


@in_a_loop
async def test_a_shortage_fails_the_order_and_wastes_nothing():
    world = await World(doses=2).warm_up()
    orders = [world.order("S1", volume=59), world.order("S2", volume=60), world.order("S3")]
    await world.finish()
    assert [order.status for order in orders] == ["failed", "done", "failed"]
    assert [world.samples[barcode].volume for barcode in ("S1", "S2", "S3")] == [59, 50, 5000]


@pytest.mark.parametrize("leaver", range(3))
@pytest.mark.parametrize("delay", [0, 1, 2, 30])
@in_a_loop
async def test_a_withdrawal_leaves_a_shared_calibration_alone(leaver, delay):
    world = World()
    orders = [world.order(f"S{n}") for n in range(3)]
    await turns(delay)
    world.lab.withdraw(orders[leaver])
    await turns()
    orders.append(world.order("S3"))
    await world.finish()
    assert [order.status for order in orders] == ["withdrawn" if n == leaver else "done" for n in range(4)]
    assert world.calibrations == [("one", "K")]


@pytest.mark.parametrize("newcomer", ["during", "after"])
@in_a_loop
async def test_a_calibration_that_nobody_waits_for_is_kept(newcomer):
    world = World()
    first = world.order("S1")
    await turns()
    world.lab.withdraw(first)
    await turns()
    await world.reply(world.sending)
    drained = asyncio.ensure_future(world.lab.drain())
    await turns()
    assert not drained.done()
    if newcomer == "after":
        await world.reply(world.calibrating, [(0, 0), (10, 20)])
    second = world.order("S2")
    await turns()
    if newcomer == "during":
        await world.reply(world.calibrating, [(0, 0), (10, 20)])
    await world.finish()
    assert (second.value, len(world.calibrations)) == (2.0, 1)


@pytest.mark.parametrize("failure", [InstrumentError("lamp"), [(0, 5), (10, 5)]], ids=["error", "flat"])
@pytest.mark.parametrize("withdrawn", range(3))
@in_a_loop
async def test_a_failed_calibration_fails_its_orders_and_is_tried_again(failure, withdrawn):
    world = World()
    orders = [world.order("S1"), world.order("S2")]
    await turns()
    for order in orders[:withdrawn]:
        world.lab.withdraw(order)
    await turns()
    await world.reply(world.calibrating, failure)
    assert [order.status for order in orders] == ["withdrawn"] * withdrawn + ["failed"] * (2 - withdrawn)
    later = world.order("S3")
    await world.finish()
    assert (later.status, len(world.calibrations)) == ("done", 2)


@in_a_loop
async def test_a_curve_that_runs_out_in_the_queue_is_made_again():
    world = await World().warm_up()
    world.time = 99
    first, second, third = (world.order(barcode) for barcode in ("S1", "S2", "S3"))
    await turns()
    world.time = 100
    await world.reply(world.measuring, 4.0)
    assert world.tubes() == []
    world.time = 150
    await world.reply(world.calibrating, [(0, 0), (10, 20)])
    world.time = 249
    await world.finish()
    assert ([order.value for order in (first, second, third)], len(world.calibrations)) == ([4, 2, 2], 1)


@pytest.mark.parametrize("refusals", [0, 2])
@pytest.mark.parametrize("ending", ["done", "withdrawn", "still open"])
@in_a_loop
async def test_an_order_that_is_added_while_a_report_is_on_its_way(refusals, ending):
    world = await World().warm_up()
    first = world.order("S1", "NA")
    await turns()
    await world.reply(world.measuring, 4.0)
    [report] = world.sending[0].about
    second = world.order("S1")
    await turns()
    if ending == "done":
        await world.reply(world.measuring, 4.0)
    elif ending == "withdrawn":
        world.lab.withdraw(second)
    for _ in range(refusals):
        await world.reply(world.sending, NotAccepted("busy"))
        assert not world.sending and world.sleeping[0].about[0] > 0
        await world.reply(world.sleeping)
    await turns()
    assert [call.about for call in world.sending] == [(report,)]
    assert not first.reported
    await world.reply(world.sending)
    assert (first.reported, second.reported) == (True, False)
    await world.finish()
    assert world.reported() == [(1, [first.number]), (2, [second.number])]
    assert second.reported


@in_a_loop
async def test_a_report_outlasts_a_long_outage_and_still_backs_off():
    world = await World().warm_up()
    order = world.order("S1")
    await turns()
    await world.reply(world.measuring, 4.0)
    pauses = []
    for _ in range(12):
        await world.reply(world.sending, NotAccepted("busy"))
        pauses += world.sleeping[0].about
        await world.reply(world.sleeping)
    assert 0 < pauses[0] < pauses[-2] == pauses[-1]
    await world.finish()
    assert world.reported() == [(1, [order.number])]


@in_a_loop
async def test_an_assay_that_the_lab_does_not_offer_is_refused_though_an_analyser_could_do_it():
    with pytest.raises(Refused):
        World().order("S1", "CA")


@in_a_loop
async def test_a_report_waits_for_the_whole_sample_and_for_no_other():
    world = await World(positions=3).warm_up()
    orders = [world.order("S1"), world.order("S1", "NA"), world.order("S2")]
    await turns()
    await world.reply(world.measuring, 4.0, index=1)
    assert not world.sending
    while world.measuring:
        await world.reply(world.measuring, 4.0)
    assert len(world.sending) == 2
    await world.finish()
    assert world.reported() == [(1, [orders[0].number, orders[1].number]), (1, [orders[2].number])]


@pytest.mark.parametrize("seed", range(8))
@in_a_loop
async def test_random_shifts_keep_every_promise(seed):
    """Events come in bursts, a few turns of the loop apart. The promises are checked when all is still."""
    rng = random.Random(seed)
    world = World(positions=rng.randint(1, 3))
    orders, withdrawn, clots, ended = [], set(), set(), {}
    broken, valid, calibrated = set(), set(), Counter()

    def act():
        roll = rng.random()
        if roll < 0.3:
            barcode = f"S{len(orders) // 4 + rng.randrange(2)}"
            if barcode not in clots:
                orders.append(world.order(barcode, rng.choice(["K", "NA"]), rng.choice(list(Priority))))
        elif roll < 0.45 and (waiting := [order for order in orders if order.status == "open"]):
            withdrawn.add(order := rng.choice(waiting))
            assert world.lab.withdraw(order)
        elif roll < 0.55 and world.calibrating:
            index = rng.randrange(len(world.calibrating))
            [assay] = world.calibrating[index].about
            calibrated[assay] += 1
            fails = rng.random() < 0.2
            (broken if fails else valid).add(assay)
            world.answer(world.calibrating, InstrumentError("lamp") if fails else STRAIGHT, index)
        elif roll < 0.8 and world.measuring:
            index = rng.randrange(len(world.measuring))
            barcode, _, dilution = world.measuring[index].about
            outcome = rng.choice([4.0, 4.0, 4.0, 70.0, Clot("clot")]) if dilution == 1 else 7.0
            if isinstance(outcome, Clot):
                clots.add(barcode)
            world.answer(world.measuring, outcome, index)
        elif world.sleeping:
            world.answer(world.sleeping)
        elif world.sending and roll > 0.88:
            world.answer(world.sending, rng.choice([None, None, NotAccepted("busy")]), rng.randrange(len(world.sending)))

    for step in range(50):
        for _ in range(rng.randint(1, 4)):
            act()
            await turns(rng.randrange(5))
        await turns()
        waiting = [order for order in orders if order.status == "open"]
        ready = Counter((order.sample.barcode, order.assay.code) for order in waiting if order.assay.code in valid)
        if ready - Counter(call.about[:2] for call in world.measuring):
            assert len(world.measuring) == world.positions, step
        running = [call.about[0] for call in world.calibrating]
        assert len(running) == len(set(running)) and not valid & set(running), step
        assert {order.assay.code for order in waiting} <= valid | set(running), step
        sending = [call.about[0].barcode for call in world.sending]
        assert len(sending) == len(set(sending)), step
        accepted = sorted(line.order for report in world.accepted for line in report.lines)
        assert accepted == [order.number for order in orders if order.reported], step
        for order in orders:
            assert (order.status == "withdrawn") == (order in withdrawn), step
            assert order.status != "rejected" or order.sample.barcode in clots, step
            assert order.status != "failed" or order.assay.code in broken, step
            if order.status != "open":
                assert ended.setdefault(order, (order.status, order.value)) == (order.status, order.value), step

    await world.finish()
    lines = sorted((line.order, line.status) for report in world.accepted for line in report.lines)
    assert lines == [(order.number, order.status) for order in orders]
    for barcode, sample in world.samples.items():
        numbers = [report.number for report in world.accepted if report.barcode == barcode]
        assert numbers == list(range(1, len(numbers) + 1))
        assert sample.volume == 5000 - 10 * sum(tube == barcode for _, tube, _, _ in world.measurements)
    await world.check_that_every_position_works()
