"""Filling a prompt with what a developer would open: the code to change, what it uses, its callers, nearby tests."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from posixpath import commonpath

from stagebench.cases.material import Tree, as_text
from stagebench.cases.secrets import holds_secret
from stagebench.languages import language_of
from stagebench.languages.syntax import definitions
from stagebench.mining.change import Span, is_source, lines_of
from stagebench.mining.test_code import NAME

_BINDS = re.compile(r"(?m)^(?:(?:pub(?:\(\w+\))?|export|const|static|var|let) +)*(\w+) *[:=]")
# A name that more places define says nothing about which of them is meant.
_MOST_HOMES = 4
_MOST_CALLERS = 6
_MOST_TESTS = 4
_LONGEST_PART = 120
_SMALL_FILE = 2500
_AROUND = 25
_SIBLING_CHARACTERS = 8000


@dataclass(frozen=True)
class Part:
    """A function that is in no other, the top of a class, or a stretch of lines between them."""

    path: str
    span: Span
    size: int
    defines: frozenset[str]
    uses: frozenset[str]
    owner: Span | None = None
    """The top of its class."""
    name: str = ""


@lru_cache(maxsize=20_000)
def parts_of(path: str, content: bytes) -> list[Part]:
    text = as_text(content) or ""
    if not language_of(path) or len(text) > 2**20:
        return []
    lines, parts, at, tops = text.split("\n"), [], 1, dict[str, Span]()

    def add(first: int, last: int, name: str = "") -> None:
        if (code := "\n".join(lines[first - 1 : last])).strip():
            defines = [name.rpartition(".")[2]] if name else _BINDS.findall(code)
            owner = tops.get(name.rpartition(".")[0])
            parts.append(
                Part(path, (first, last), len(code), frozenset(defines), frozenset(NAME.findall(code)), owner, name)
            )

    found = definitions(path, text.encode())
    for number, one in enumerate(found):
        if one.first_line < at:
            continue
        first, inner = one.first_line, found[number + 1 : number + 2]
        while first > at and lines[first - 2].lstrip().startswith(("//", "#", "/*", "*")):
            first -= 1
        has_members = one.kind == "type" and inner and one.first_line < inner[0].first_line <= one.last_line
        last = inner[0].first_line - 1 if has_members else one.last_line
        while has_members and last > one.first_line and lines[last - 1].lstrip().startswith(("//", "#", "/*", "*")):
            last -= 1
        for start in range(at, first, _LONGEST_PART):
            add(start, min(start + _LONGEST_PART, first) - 1)
        add(first, last, one.name)
        tops |= {one.name: (first, last)} if one.kind == "type" else {}
        at = last + 1
    for start in range(at, len(lines) + 1, _LONGEST_PART):
        add(start, min(start + _LONGEST_PART - 1, len(lines)))
    return parts


def _overlaps(first: Span, second: Span) -> bool:
    return first[0] <= second[1] and second[0] <= first[1]


def merged(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for first, last in sorted(spans):
        if joined and first <= joined[-1][1] + 4:
            joined[-1] = joined[-1][0], max(last, joined[-1][1])
        else:
            joined.append((first, last))
    return joined


@dataclass(frozen=True)
class Shown:
    whole: list[str]
    excerpts: dict[str, list[Span]]


class Context:
    def __init__(
        self,
        tree: Tree,
        focus: Mapping[str, Sequence[Span]],
        mentioned: str,
        tests: Collection[str],
        uses: Collection[str] = (),
        callers: Collection[tuple[str, str]] = (),
    ) -> None:
        """`focus` has, for each requested file, the lines that must be shown. `tests` supply examples.

        `uses` are more names whose definitions are worth showing. `callers` are known to be such, by path and name.
        """
        self._tree, self._focus, self._tests = tree, focus, [path for path in tests if path in tree]
        self._mentioned, self._uses, self._callers = set(NAME.findall(mentioned)), uses, callers
        self._source = [
            p for path, data in tree.items() if path in focus or is_source(path) for p in parts_of(path, data)
        ]
        self._core = [p for p in self._source if any(_overlaps(p.span, span) for span in focus.get(p.path, ()))]
        self._spans: dict[str, list[Span]] = {}
        self._whole: list[str] = []
        self._room = 0

    def choose(self, room: int, longest_whole: int) -> Shown:
        """`room` is in characters. Requested files are shown whole while they come to no more than `longest_whole`."""
        self._room, self._spans, self._whole = room, {}, []
        for path in sorted(self._focus, key=lambda path: len(self._tree.get(path, b""))):
            if (longest_whole := longest_whole - (size := len(self._tree.get(path, b"")))) >= 0 or size < _SMALL_FILE:
                self._whole.append(path)
                self._room -= size
            else:
                self._open_large(path)
        for part in self._related():
            if part.size < self._room and part.span[1] - part.span[0] <= _LONGEST_PART:
                self._show(part)
        excerpts = {path: merged(spans) for path, spans in self._spans.items() if path not in self._whole}
        return Shown(sorted(set(self._whole) - set(self._focus)), dict(sorted(excerpts.items())))

    def _open_large(self, path: str) -> None:
        parts, count = parts_of(path, self._tree[path]), len(lines_of(self._tree, path))
        for part in [*parts[:1], *(part for part in self._core if part.path == path)]:
            self._show(part)
        for first, last in self._focus[path]:
            margin = 3 if parts else _AROUND
            self._take(path, (max(first - margin, 1), min(last + margin, count)))

    def _related(self) -> Iterator[Part]:
        """The most useful first."""
        homes = Counter(name for part in self._source for name in part.defines)
        used = {*self._uses, *(name for part in self._core for name in part.uses)}
        defined = {name for part in self._core for name in part.defines if homes[name] <= _MOST_HOMES}
        classes = {part.owner for part in self._core if part.owner}

        def nearest(parts: Iterable[Part]) -> list[Part]:
            def distance(part: Part) -> tuple[int, int]:
                return -max(len(commonpath([part.path, path])) for path in self._focus), part.size

            return sorted(parts, key=distance)

        def defining(names: set[str]) -> list[Part]:
            rare = {name for name in names if homes[name] <= _MOST_HOMES}
            return nearest(p for p in self._source if p.defines & (names if p.path in self._focus else rare))

        siblings = [part for part in self._source if part.path in self._focus and part.owner in classes]
        yield from (part for part in siblings if part.defines & {"__init__", "initialize", "constructor", "new"})
        direct = [p for p in defining(used) if homes[min(p.defines)] <= _MOST_HOMES or p in siblings or not p.owner]
        yield from direct
        yield from (part for part in self._source if (part.path, part.name) in self._callers)
        yield from nearest(p for p in self._source if p.uses & defined and p not in self._core)[:_MOST_CALLERS]
        yield from (
            p for p in defining(self._mentioned) if p.path in self._focus and homes[min(p.defines)] <= _MOST_HOMES
        )
        for path in self._tests:
            parts = parts_of(path, self._tree[path])
            alike = sorted(
                parts[1:], key=lambda part: -len(part.uses & (self._mentioned | defined)) / len(part.uses | {""})
            )
            yield from [
                *parts[:1],
                *(part for part in parts if part.defines & {"setUp", "setup"}),
                *alike[:_MOST_TESTS],
            ]
        room = _SIBLING_CHARACTERS
        for part in sorted(siblings, key=lambda part: (-len(part.uses & used), part.size)):
            if (room := room - part.size) >= 0:
                yield part

    def _show(self, part: Part) -> None:
        content = self._tree[part.path]
        if part.path in self._whole or (part.path not in self._focus and holds_secret(as_text(content) or "")):
            return
        if len(content) < min(_SMALL_FILE, self._room) and part.path not in self._spans:
            self._whole.append(part.path)
            self._room -= len(content)
            return
        if part.owner:  # enough to tell whose method it is
            first, last = part.owner
            self._take(
                part.path, (first, last if part.path in self._focus and part in self._core else min(last, first + 2))
            )
        self._take(part.path, part.span)

    def _take(self, path: str, span: Span) -> None:
        spans = self._spans.setdefault(path, [])
        if not any(first <= span[0] and span[1] <= last for first, last in spans):
            spans.append(span)
            self._room -= sum(len(line) + 1 for line in lines_of(self._tree, path)[span[0] - 1 : span[1]]) + 60
