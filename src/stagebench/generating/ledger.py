"""The work that is finished, listed in the suite so that the same command goes on from there."""

from pathlib import Path

from stagebench.configuration.files import write_atomically


class Ledger:
    def __init__(self, path: Path) -> None:
        self._path = path

    def names(self) -> set[str]:
        return set(self._path.read_text().split()) if self._path.exists() else set()

    def add(self, name: str) -> None:
        self._path.parent.mkdir(exist_ok=True)
        with self._path.open("a") as stream:
            stream.write(f"{name}\n")

    def sort(self) -> None:
        """Work finishes in any order, and the file is committed with the suite."""
        if names := self.names():
            write_atomically(self._path, (f"{name}\n" for name in sorted(names)))
