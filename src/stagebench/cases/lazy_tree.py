"""Trees whose files stay on disk until they are needed, so that a suite of large cases takes little memory."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from stagebench.errors import UserError


def sha256_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass(slots=True, eq=False)
class StoredFile:
    """It gives the content that its case was loaded with, or an error. An edit never reaches a run under way."""

    path: str
    stamp: tuple[int, int] | None = None
    """Its size and its time of change, when it was last known to be right."""
    checksum: str | None = None

    def read(self) -> bytes:
        try:
            with open(self.path, "rb", buffering=0) as stream:
                content, info = stream.readall(), os.fstat(stream.fileno())
        except OSError as error:
            raise UserError(f"{self.path}: cannot be read: {error.strerror}") from None
        if (stamp := (info.st_size, info.st_mtime_ns)) != self.stamp:
            if sha256_of(content) == self.checksum:
                self.stamp = stamp
            elif self.stamp:
                raise UserError(f"{self.path} has changed since this command began; run it again")
            else:
                raise UserError(
                    f"{self.path} no longer has the checksum that it is named after. Restore it: cases share it. "
                    "To change a file for one case, put it in that case's start/"
                )
        return content

    def sha256(self) -> str:
        if self.stamp is None or self.checksum is None:
            content = self.read()
            self.checksum = self.checksum or sha256_of(content)
        return self.checksum


@dataclass(frozen=True, eq=False)
class LazyTree(Mapping[str, bytes]):
    files: Mapping[str, bytes | StoredFile]

    def __getitem__(self, path: str) -> bytes:
        file = self.files[path]
        return file if isinstance(file, bytes) else file.read()

    def __contains__(self, path: object) -> bool:
        return path in self.files

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)


def checksums(tree: Mapping[str, bytes]) -> dict[str, str]:
    """In a digest, these stand for the tree exactly as its contents would. A stored file is read for it only once."""
    files = tree.files if isinstance(tree, LazyTree) else tree
    return {path: sha256_of(file) if isinstance(file, bytes) else file.sha256() for path, file in files.items()}
