"""Finding the fenced blocks in a reply, in time that grows with its length and no faster."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

_FENCE = re.compile(r"(`{3,})([^`]*)|(~{3,})(.*)")


@dataclass(frozen=True)
class Fence:
    mark: str
    length: int
    info: str

    def rivals(self, opener: "Fence") -> bool:
        return self.mark == opener.mark and self.length >= opener.length


@dataclass(frozen=True)
class FencedBlock:
    heading: str
    """The last line of text before the block, if only blank lines lie between them."""
    info: str
    lines: list[str]
    span: range
    """Its line numbers, fences included."""
    closed: bool

    @property
    def path(self) -> str | None:
        return marked_path(self.heading)

    @property
    def content(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)


def split_lines(text: str) -> list[str]:
    # Not splitlines(): a form feed or a Unicode line separator inside code is content.
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def fence_on(line: str) -> Fence | None:
    return _fence(line) if line.startswith(("```", "~~~")) else None


@lru_cache(maxsize=64)  # a reply has few kinds of fence, and every pass over it meets them all again
def _fence(line: str) -> Fence | None:
    if not (match := _FENCE.fullmatch(line)):
        return None
    run, info = (match[1], match[2]) if match[1] else (match[3], match[4])
    return Fence(run[0], len(run), info.strip())


def marked_path(line: str) -> str | None:
    return line[5:].strip().removeprefix("./") or None if line.startswith("FILE:") else None


PathReader = Callable[[str], str | None]
"""Gives the path that a line names, if the line is a marker."""


class Scanner:
    def __init__(self, lines: list[str], requested: Collection[str], path_on: PathReader = marked_path) -> None:
        self._path_on = path_on
        self._lines = lines
        self._requested = requested
        self._fences = {number: fence for number, line in enumerate(lines) if (fence := fence_on(line))}
        self._next_rival: dict[int, int] = {}
        waiting: dict[str, list[int]] = {"`": [], "~": []}
        for number, fence in self._fences.items():
            stack = waiting[fence.mark]
            while stack and fence.rivals(self._fences[stack[-1]]):
                self._next_rival[stack.pop()] = number
            stack.append(number)

    def blocks(self) -> Iterator[FencedBlock]:
        number, heading = 0, ""
        while number < len(self._lines):
            fence = self._fences.get(number)
            marked = fence is not None and self._path_on(heading) is not None
            # In prose a row of tildes is far more often a rule than a fence.
            if fence and (marked or fence.mark == "`"):
                block = self._marked(number, heading) if marked else self._unmarked(number, heading)
                yield block
                number, heading = block.span.stop, ""
            else:
                heading = self._lines[number] if self._lines[number].strip() else heading
                number += 1

    def _unmarked(self, first: int, heading: str) -> FencedBlock:
        opener, last = self._fences[first], first + 1
        while last < len(self._lines):
            if (fence := self._fences.get(last)) and fence.rivals(opener) and not fence.info:
                break
            last += 1
        return FencedBlock(heading, opener.info, self._lines[first + 1 : last], range(first, last + 1), True)

    def _marked(self, first: int, heading: str) -> FencedBlock:
        opener, rival = self._fences[first], self._next_rival.get(first)
        if rival is not None and not self._fences[rival].info:
            return FencedBlock(heading, opener.info, self._lines[first + 1 : rival], range(first, rival + 1), True)
        depth, last = 1, first + 1
        while last < len(self._lines) and not self._begins_requested_file(last):
            if (fence := self._fences.get(last)) and fence.rivals(opener):
                depth += 1 if fence.info else -1
                if depth == 0:
                    return FencedBlock(
                        heading, opener.info, self._lines[first + 1 : last], range(first, last + 1), False
                    )
            last += 1
        return FencedBlock(
            heading, opener.info, _without_short_closer(self._lines[first + 1 : last]), range(first, last), False
        )

    def _begins_requested_file(self, number: int) -> bool:
        if self._path_on(self._lines[number]) not in self._requested:
            return False
        following = (later for later in range(number + 1, len(self._lines)) if self._lines[later].strip())
        return next(following, None) in self._fences


def _without_short_closer(lines: list[str]) -> list[str]:
    """A block opened with four backticks and closed with three: that last fence is packaging."""
    fences = [(number, fence) for number, line in enumerate(lines) if (fence := fence_on(line))]
    if len(fences) % 2 and not fences[-1][1].info and not "".join(lines[fences[-1][0] + 1 :]).strip():
        return lines[: fences[-1][0]]
    return lines
