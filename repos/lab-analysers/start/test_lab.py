import asyncio

from bench import Analyser, Assay, Lab


class World:
    """Instruments and a record system that are quick, but not instant."""

    def __init__(self):
        self.calibrations, self.reports = 0, []
        self.lab = Lab([Assay("K", "mmol/L", normal=(3.5, 5.1))], [Analyser("one", 2, ("K",))], self, self)
        self.lab.load_reagent("one", "K", "lot 7", 100)

    def order(self, barcode):
        self.lab.receive(barcode, f"Patient {barcode}")
        return self.lab.order(barcode, "K")

    async def calibrate(self, analyser, assay):
        self.calibrations += 1
        for _ in range(10):
            await asyncio.sleep(0)
        return [(0, 1), (10, 21)]

    async def measure(self, analyser, barcode, assay, dilution):
        await asyncio.sleep(0)
        return 11.8

    async def send(self, report):
        self.reports.append(report.text())


def test_a_morning_run():
    async def morning():
        world = World()
        for barcode in ["S1", "S2", "S3"]:
            world.order(barcode)
        await world.lab.drain()
        assert world.calibrations == 1
        assert sorted(world.reports) == [f"Patient S{n}, sample S{n}\nK  5.4 mmol/L H" for n in (1, 2, 3)]

    asyncio.run(morning())


def test_one_ward_changes_its_mind():
    async def morning():
        world = World()
        first, second = world.order("S1"), world.order("S2")
        await asyncio.sleep(0)
        world.lab.withdraw(first)
        await world.lab.drain()
        assert (first.status, second.status) == ("withdrawn", "done")

    asyncio.run(morning())
