"""A file as a model sees it, and how to change it so that every other byte stays."""

import re
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from stagebench.languages.syntax import Definition, definitions

LineRanges = Sequence[tuple[int, int]]
"""First and last lines, counted from 1."""

_INDENTATION = re.compile(rb"[ \t]*")
_UNICODE_SPACE = re.compile(rb"\xc2\xa0|\xe2\x80[\x80-\x8b\xaf]|\xe2\x81\x9f|\xe3\x80\x80")
# difflib is quadratic at worst.
_LONGEST_ALIGNED = 5000


@dataclass(frozen=True)
class Splice:
    """Replaces the bytes from `start` to `end` of SourceFile.text."""

    start: int
    end: int
    new: bytes


class SourceFile:
    def __init__(self, path: str, content: bytes, shown: LineRanges | None = None) -> None:
        self.path, self._shown = path, shown
        self._mark = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
        content = content.removeprefix(BOM_UTF8)
        self._ending = b"\r\n" if content.count(b"\r\n") * 2 > content.count(b"\n") else b"\n"
        self._added_ending = self._ending if content and not content.endswith(b"\n") else b""
        self._content = content + self._added_ending
        self.text = self._content.replace(b"\r\n", b"\n")
        """With no byte order mark, and a plain newline after every line."""

    @cached_property
    def definitions(self) -> list[Definition]:
        return definitions(self.path, self.text)

    @cached_property
    def squeezed(self) -> bytes:
        return squeeze(self.text)

    @cached_property
    def visible(self) -> tuple[bytes, list[int]]:
        """`text` without any kind of white space, and where each byte of that comes from."""
        text = with_plain_spaces(self.text)
        return squeeze(text), [offset for word in re.finditer(rb"\S+", text) for offset in range(*word.span())]

    @cached_property
    def _newlines(self) -> list[int]:
        return [match.start() for match in re.finditer(b"\n", self.text)]

    def shows(self, start: int, end: int) -> bool:
        """Whether the prompt held these bytes."""
        if self._shown is None:
            return True
        first, last = (bisect_left(self._newlines, offset) + 1 for offset in (start, max(start, end - 1)))
        for low, high in sorted(self._shown):
            first = high + 1 if low <= first <= high else first
        return first > last

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        """The file's bytes after splices that do not overlap."""
        returns = [match.start() - count for count, match in enumerate(re.finditer(b"\r\n", self._content))]
        pieces, done = [], 0
        for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
            start, end = (offset + bisect_left(returns, offset) for offset in (splice.start, splice.end))
            new = self._with_endings(self._content[start:end], splice.new) if returns else splice.new
            pieces += [self._content[done:start], new]
            done = end
        whole = b"".join([*pieces, self._content[done:]])
        return self._mark + whole.removesuffix(self._added_ending)

    def replaced(self, text: bytes) -> bytes:
        """The file's bytes when it is delivered whole."""
        content = self.spliced([Splice(0, len(self.text), text)])
        last_line_stays = lines_of(text)[-1:] == lines_of(self.text)[-1:]
        return content if last_line_stays or not text else content + self._added_ending

    def _with_endings(self, old: bytes, new: bytes) -> bytes:
        """A line that stays keeps its own line end. A new one gets the file's usual one."""
        had, lines = lines_of(old), lines_of(new)
        plain = [line.replace(b"\r\n", b"\n") for line in had]
        result = [line.replace(b"\n", self._ending) for line in lines]
        if old != b"".join(plain).replace(b"\n", self._ending):
            for before, after, length in matching_lines(plain, lines):
                result[after : after + length] = had[before : before + length]
        return b"".join(result)


def lines_of(text: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", text)


def squeeze(text: bytes) -> bytes:
    return b"".join(text.split())


def with_plain_spaces(text: bytes) -> bytes:
    """Each byte of a no-break space, or of another of Unicode's spaces, becomes a plain one. So offsets stay."""
    return _UNICODE_SPACE.sub(lambda space: b" " * len(space[0]), text)


def line_start(text: bytes, offset: int) -> int:
    return text.rfind(b"\n", 0, offset) + 1


def indentation(text: bytes, offset: int = 0) -> bytes:
    """Of the line that holds the offset."""
    match = _INDENTATION.match(text, line_start(text, offset))
    return match[0] if match else b""


def common_ends(old: Sequence[bytes], new: Sequence[bytes]) -> tuple[int, int]:
    """How many lines are the same at the start, and how many more at the end."""
    most, head, tail = min(len(old), len(new)), 0, 0
    while head < most and old[head] == new[head]:
        head += 1
    while head + tail < most and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    return head, tail


def matching_lines(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int, int]]:
    """Runs of lines that stay: where each starts in `old` and in `new`, and its length. The last ends both."""
    head, tail = common_ends(old, new)
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    aligned = max(len(before), len(after)) <= _LONGEST_ALIGNED
    runs = SequenceMatcher(None, before, after).get_matching_blocks()[:-1] if aligned else []
    inner = [(head + run.a, head + run.b, run.size) for run in runs]
    return [(0, 0, head), *inner, (len(old) - tail, len(new) - tail, tail)]
