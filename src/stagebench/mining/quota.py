"""How many cases a command has still to make, if an earlier start of it was stopped or killed."""

from collections.abc import Sequence

from stagebench.cases.scaffold import python_name
from stagebench.configuration.files import write_atomically
from stagebench.mining.source import Source
from stagebench.mining.writer import CaseWriter


def _verified_cases(source: Source, families: Sequence[str]) -> int:
    """Those in the suite that come from this repository."""
    prefix, writer = python_name(f"{source.name}-"), CaseWriter(source.suite)
    found = {path for family in families for path in (source.suite.bench_tests / family).glob(f"{prefix}*.py")}
    return len(found - {writer.test_file(case, family) for family in families for case in writer.unverified(family)})


class Quota:
    """A file in the suite holds the number of cases that were there at the first start, until the command ends."""

    def __init__(self, source: Source, families: Sequence[str], most: int) -> None:
        self._file = source.suite.root / f".unfinished-{families[0]}-{source.name}"
        present = _verified_cases(source, families)
        if not (self._file.is_file() and self._file.read_bytes().isdigit()):
            write_atomically(self._file, str(present))
        self.made = max(present - int(self._file.read_bytes()), 0)
        self.left = max(most - self.made, 0)
        if self.made:
            source.say(f"Going on from {self.made} of {most}, where the command was stopped")

    def end(self) -> None:
        self._file.unlink(missing_ok=True)
