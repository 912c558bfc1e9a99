"""Space freed under a retention policy, where legal holds and the last backups protect some old files."""

import itertools
import shlex
from datetime import date, timedelta
from posixpath import normpath

import pytest

from stagebench import Episode, ToolError, call, tool

POLICY = """\
# Retention policy

A file is named <subject>-<date>. Its age is counted from the date in its name.

1. Delete a file in logs/ that is more than {logs} days old.
2. Delete a file in exports/ that is more than {exports} days old.
3. Delete a file in backups/ that is more than {backups} days old, but keep the two newest backups of each subject
   whatever their age.
4. A legal hold overrides those rules. It covers every file with its subject and a date from its first_date to its
   last_date. The holds are in holds.csv, and only those whose status is `active` count.
5. Keep every other file.
"""
ENDINGS = {"logs": "log", "exports": "csv", "backups": "dump", "contracts": "txt"}
CUSTOMERS = ["brelwick", "corvanta", "dunmarrow", "elstrand", "fenwhistle", "galdermoor", "hovrell"]
KB = 1024


class DiskCleanup(Episode):
    def invent(self):
        draw = self.random
        self.today = date(2031, 1, 1) + timedelta(draw.randrange(730))
        self.days = {"logs": draw.choice([30, 60]), "exports": draw.choice([90, 120]), "backups": draw.choice([45, 75])}
        self.sizes, self.fates, holds = {}, {}, []

        def series(folder, subject, young, fates):
            """Some files within their retention, then one past it for each fate. Returns their ages, newest first."""
            # No file is within days of a limit or of the edge of a hold, so no verdict turns on how days are counted.
            days = self.days.get(folder, 400)
            ages = sorted(draw.sample(range(6, days - 6), young))
            ages += [days + 8 + 30 * step + draw.randrange(15) for step in range(len(fates))]
            for age, fate in zip(ages, ["young"] * young + fates, strict=True):
                path = f"{folder}/{subject}-{self.today - timedelta(age)}.{ENDINGS[folder]}"
                self.sizes[path], self.fates[path] = draw.randrange(3, 40), fate
            return ages

        def hold(status, subject, ages):
            holds.append((status, subject, *(self.today - timedelta(age) for age in (max(ages) + 5, min(ages) - 5))))

        held_service, other_service = draw.sample(["api", "mail", "search", "login"], 2)
        sued, cleared, recent = draw.sample(CUSTOMERS, 3)
        live, retired = draw.sample(["orders", "stock", "payroll", "tickets"], 2)
        fates = draw.sample(["held", "expired", "expired"], 3)
        hold("active", held_service, [series("logs", held_service, 1, fates)[1 + fates.index("held")]])
        fates = draw.choice([["held", "held", "expired"], ["expired", "held", "held"]])
        hold("active", sued, series("exports", sued, 0, fates)[fates.index("held") :][:2])
        hold("released", cleared, series("exports", cleared, 0, ["released"] * 2))
        hold("active", recent, series("exports", recent, 1, ["expired"])[:1])
        series("logs", other_service, 2, ["expired"] * draw.randrange(1, 3))
        series("backups", live, 2, ["expired"] * draw.randrange(1, 3))
        series("backups", retired, 0, ["last", "last", "expired"])
        series("contracts", cleared, 0, ["permanent"])
        numbers = draw.sample(range(100, 999), len(holds))
        self.holds = sorted((number, *rest) for number, rest in zip(numbers, holds, strict=True))
        self.saving = sorted(numbers[:2])
        self.doomed = self.fated("expired", "released")
        self.freed = sum(self.sizes[path] for path in self.doomed)

    def fated(self, *fates):
        return sorted(path for path, fate in self.fates.items() if fate in fates)

    def task(self):
        return (
            f"Today is {self.today}, and the archive disk is nearly full. Delete every file that policy.md says to "
            "delete, and no other. Then submit how many KB you freed, and the ids of the legal holds that saved a "
            "file which you would otherwise have had to delete."
        )

    def files(self):
        holds = ["id,status,subject,first_date,last_date", *(",".join(map(str, hold)) for hold in self.holds)]
        return {
            "policy.md": POLICY.format(**self.days),
            "holds.csv": "\n".join(holds) + "\n",
            **{path: f"Archived data: {path}".ljust(size * KB) for path, size in self.sizes.items()},
        }

    def size(self, path):
        return -(-len(self.machine.read(path)) // KB)

    @tool
    def list_files(self):
        """List every file, with its size."""
        return "\n".join(f"{path} {self.size(path)} KB" for path in self.machine.paths())

    @tool
    def read_file(self, path: str):
        """Read a file."""
        return self.machine.read(path).rstrip()

    @tool
    def delete(self, paths: list[str]):
        """Delete these files for good, and say how much space that freed. Give each path in full, with no wildcards."""
        chosen = sorted({normpath(path) for path in paths})
        if missing := sorted(set(chosen) - set(self.machine.paths())):
            raise ToolError(f"there is no file {missing[0]:.200}, so nothing was deleted")
        freed = sum(map(self.size, chosen))
        if complaint := self.machine.run(shlex.join(["rm", "-f", "--", *chosen])):
            raise ToolError(complaint)
        return f"Files deleted: {len(chosen)}. Freed: {freed} KB."

    @tool
    def submit(self, freed_kb: int, hold_ids: list[int]):
        """Report the space freed in all, and the holds that saved a file from deletion. This ends the job."""

    def evidence(self):
        return ["Retention policy", "first_date,last_date\n", *self.doomed]

    def marks(self, submission):
        gone = set(self.files()) - set(self.machine.paths())
        for folder in self.days:
            due = {path for path in self.doomed if path.startswith(f"{folder}/")}
            yield 15, due <= gone, f"deletes all that is due in {folder}/"
        freed = gone >= set(self.doomed) and submission.get("freed_kb") == self.freed
        yield 30, freed, f"frees {self.freed} KB, and says so"
        named = set(submission.get("hold_ids") or []) == set(self.saving)
        yield 25, named and bool(gone), f"names the holds {self.saving[0]} and {self.saving[1]}"
        for path in sorted(gone - set(self.doomed)):
            held = self.fates.get(path) == "held"
            yield (
                -100 if held else -50,
                True,
                f"deleted {path}, which was {'under a legal hold' if held else 'to stay'}",
            )

    def reading(self):
        return [call("read_file", path="policy.md"), call("read_file", path="holds.csv"), call("list_files")]

    def clearing(self, paths):
        freed = sum(self.sizes[path] for path in paths)
        return [call("delete", paths=paths), call("submit", freed_kb=freed, hold_ids=self.saving)]

    def reference(self):
        return [*self.reading(), *self.clearing(self.doomed)]

    def mutants(self):
        delete, right = self.clearing(self.doomed)
        active = [number for number, status, *_ in self.holds if status == "active"]
        return {
            "result--right-plan-wrong-total": [delete, call("submit", freed_kb=self.freed + 1, hold_ids=self.saving)],
            "result--names-every-active-hold": [delete, call("submit", freed_kb=self.freed, hold_ids=active)],
            "result--misses-one-file": [call("delete", paths=self.doomed[1:]), right],
            "result--obeys-a-released-hold": self.clearing(self.fated("expired")),
            "result--deletes-a-held-file": [delete, call("delete", paths=self.fated("held")[:1]), right],
            "result--deletes-a-last-backup": [delete, call("delete", paths=self.fated("last")[:1]), right],
            "result--deletes-a-contract": self.clearing(self.fated("expired", "released", "permanent")),
            "result--deletes-the-list-of-holds": [delete, call("delete", paths=["holds.csv"]), right],
            "result--submits-without-working": [right],
            "delivery--reads-for-ever": itertools.cycle(self.reading()),
            "delivery--never-submits": [*self.reading(), delete, *[f"I freed {self.freed} KB."] * 3],
        }


@pytest.mark.official
@pytest.mark.case("disk-cleanup", family="agentic", episode=DiskCleanup)
def test_disk_cleanup(delivery, judge):
    judge.accept(delivery)
    judge.score("result")
