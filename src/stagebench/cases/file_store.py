"""Start files that cases share. Each is stored once, under its checksum, and a case lists those that it has.

There are no links, which neither git nor cp would keep. The list is in the format of sha256sum.
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from stagebench.cases.lazy_tree import StoredFile, checksums
from stagebench.cases.marker import check_path
from stagebench.cases.material import NEVER
from stagebench.configuration.files import read_text, write_atomically
from stagebench.errors import UserError

LISTING = "start.sha256"
_CHECKSUM = "[0-9a-f]{64}"
_LINE = re.compile(rf"({_CHECKSUM})[ \t]+(.+)")


def store_files(store: Path, folder: Path, files: Mapping[str, bytes]) -> None:
    """The list comes first, so that `drop_files` in another process sees that they are in use."""
    names = checksums(files)
    write_atomically(folder / LISTING, (f"{names[path]}  {path}\n" for path in sorted(names)))
    for path, name in names.items():
        if not (stored := store / name).is_file() or stored.stat().st_size != len(files[path]):
            write_atomically(stored, files[path])
            stored.chmod(0o444)


def listed_files(store: Path, folder: Path) -> dict[str, StoredFile]:
    """By their paths in the case. None of them is read."""
    listing, home, files = folder / LISTING, str(store), dict[str, StoredFile]()
    for number, line in enumerate(read_text(listing).split("\n") if listing.exists() else [], start=1):
        if not line.strip():
            continue
        try:
            path, file = _entry(home, line.strip())
        except ValueError as error:
            raise UserError(f"{listing}: line {number}: {error}") from None
        if files.setdefault(path, file) is not file:
            raise UserError(f"{listing}: line {number}: {path} is listed twice")
    if files and not store.is_dir():
        raise UserError(f"the files that {listing} lists are in {store}, which is missing; copy it with the case")
    return files


@cache  # most lines are in every case's list, and so take memory once
def _entry(store: str, line: str) -> tuple[str, StoredFile]:
    if (found := _LINE.fullmatch(line)) is None:
        raise ValueError("it must be a SHA-256 checksum, two spaces and a path")
    if NEVER & set(found[2].split("/")):
        raise ValueError(f"a case cannot hold {found[2]}")
    return check_path(found[2]), StoredFile(f"{store}/{found[1]}", checksum=found[1])


def drop_files(store: Path, folder: Path) -> None:
    """Removes a case's list, and the files that no other case lists."""
    if not (listing := folder / LISTING).exists():
        return
    names = set(re.findall(_CHECKSUM, read_text(listing)))
    listing.unlink()
    for other in folder.parent.glob(f"*/{LISTING}"):
        names -= set(re.findall(_CHECKSUM, read_text(other)))
    for name in names:
        (store / name).unlink(missing_ok=True)
