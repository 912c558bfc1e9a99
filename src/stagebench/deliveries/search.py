"""Where the search text of a section is in a file."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from stagebench.causes import Cause
from stagebench.deliveries.change import FormatFault
from stagebench.deliveries.sections import EditSection
from stagebench.deliveries.source_file import (
    SourceFile,
    Splice,
    common_ends,
    indentation,
    line_start,
    lines_of,
    squeeze,
    with_plain_spaces,
)

Span = tuple[int, int]

_MOST_PLACES = 5000
_INSIDE_A_WORD = re.compile(rb"(?<=\w)\w")


def section_splice(section: EditSection, source: SourceFile, faults: list[FormatFault]) -> Splice:
    """Whole lines outrank a part of a line, and that a match which ignores white space."""
    text, search = source.text, section.search
    if not search.strip() and not text.strip():
        return Splice(0, len(text), section.replacement)
    if not search:
        raise FormatFault(Cause.AMBIGUOUS_MATCH, f"an empty search text matches everywhere in {source.path}")
    if whole := [(at, at + len(search)) for at in _offsets(b"\n" + text, b"\n" + search)]:
        return _narrowed(text, _only(whole, section, source), section.replacement)
    part = search.removesuffix(b"\n")
    if parts := _whole_words(text, [(at, at + len(part)) for at in _offsets(text, part)]):
        return _part_splice(text, _only(_best(text, parts), section, source), section)
    squeezed, (visible, places) = squeeze(with_plain_spaces(search)), source.visible
    loose = [(places[at], places[at + len(squeezed) - 1] + 1) for at in _offsets(visible, squeezed)]
    missed = f"this search text is not in {source.path}: {_quoted(section)}"
    if not (loose := _whole_words(text, loose)):
        raise FormatFault(Cause.NO_MATCH, missed)
    span = _only(_best(text, loose), section, source)
    faults.append(FormatFault(Cause.NO_MATCH, f"{missed} (it is there with other white space)"))
    return _loose_splice(text, span, section)


def _offsets(text: bytes, wanted: bytes) -> list[int]:
    def each() -> Iterator[int]:
        at = -1
        while wanted and (at := text.find(wanted, at + 1)) >= 0:
            yield at

    return list(islice(each(), _MOST_PLACES))


def _whole_words(text: bytes, spans: list[Span]) -> list[Span]:
    """`x = 1` is not in `max = 10`."""
    return [span for span in spans if not any(_INSIDE_A_WORD.match(text, edge) for edge in span)]


def _fills_lines(text: bytes, span: Span) -> bool:
    start, end = span
    return not text[line_start(text, start) : start].strip() and not text[end : text.find(b"\n", end)].strip()


def _best(text: bytes, spans: list[Span]) -> list[Span]:
    return [span for span in spans if _fills_lines(text, span)] or spans


def _only(spans: list[Span], section: EditSection, source: SourceFile) -> Span:
    # A model cannot know what else matches in the lines that it was not shown.
    seen = [span for span in spans if source.shows(*span)] or spans
    if len(seen) > 1:
        detail = f"this search text is in {len(seen)} places in {source.path}: {_quoted(section)}"
        raise FormatFault(Cause.AMBIGUOUS_MATCH, detail)
    return seen[0]


def _quoted(section: EditSection) -> str:
    return repr(section.search.strip()[:120].decode(errors="replace"))


def _narrowed(text: bytes, span: Span, replacement: bytes) -> Splice:
    """Without the lines that only say where it goes, so that two sections may share those."""
    old, new = lines_of(text[span[0] : span[1]]), lines_of(replacement)
    head, tail = common_ends(old, new)
    start = span[0] + sum(map(len, old[:head]))
    return Splice(start, start + sum(map(len, old[head : len(old) - tail])), b"".join(new[head : len(new) - tail]))


def _line_span(text: bytes, span: Span) -> Span:
    return line_start(text, span[0]), text.find(b"\n", span[1]) + 1


def _part_splice(text: bytes, span: Span, section: EditSection) -> Splice:
    start, end = _line_span(text, span)
    lost, new = text[start : span[0]], section.replacement
    if _fills_lines(text, span) and not new:
        return Splice(start, end, b"")
    if lost.isspace() and new.strip():
        # The search text lacks some of its indentation. The replacement may lack it on no line, one line or all.
        first, *rest = [line for line in lines_of(new) if line.strip()]
        own = indentation(text, start)
        opens_block = first.rstrip().endswith(b":") and rest and len(indentation(rest[0])) <= len(own)
        if indentation(first) == own:
            lost = b""
        elif section.search.count(b"\n") == 1 and (opens_block or any(not line.startswith(own) for line in rest)):
            lost, new = b"", b"".join(lost + line if line.strip() else line for line in lines_of(new))
    return _narrowed(text, (start, end), lost + new.removesuffix(b"\n") + text[span[1] : end])


def _loose_splice(text: bytes, span: Span, section: EditSection) -> Splice:
    if not _fills_lines(text, span):
        return Splice(*span, section.replacement.strip())
    start, end = _line_span(text, span)
    written, real = ([line for line in lines_of(side) if line.strip()] for side in (section.search, text[start:end]))
    new = lines_of(section.replacement)
    # Blank lines around the search text were not matched, so the file still has its own.
    for edge in (0, -1):
        if new and not new[edge].strip() and not lines_of(section.search)[edge].strip():
            del new[edge]
    pairs = list(zip(written, real, strict=False))[: None if len(written) == len(real) else 1]
    levels = {indentation(theirs): indentation(ours) for theirs, ours in reversed(pairs)}
    steps = _step([*written, *new]), _step(lines_of(text[max(0, line_start(text, max(0, start - 2000))) : end]))
    return _narrowed(text, (start, end), b"".join(_reindented(line, levels, *steps) for line in new))


def _step(lines: list[bytes]) -> bytes:
    """One level of indentation, as these lines write it."""
    depths = [indentation(line) for line in lines if line.strip() and not line.lstrip().startswith(b"*")]
    steps = [inner[len(outer) :] for outer, inner in pairwise(depths) if len(inner) > len(outer)]
    return min(steps, key=len, default=b"")


def _reindented(line: bytes, levels: dict[bytes, bytes], their_step: bytes, our_step: bytes) -> bytes:
    if not line.strip():
        return line
    own = indentation(line)
    nearest = min(levels, key=lambda level: (len(level) > len(own), abs(len(level) - len(own))))
    if not (their_step and our_step) or (len(own) - len(nearest)) % len(their_step):
        their_step = our_step = (own or nearest or b" ")[:1]
    deeper, base = (len(own) - len(nearest)) // len(their_step), levels[nearest]
    moved = base + our_step * deeper if deeper >= 0 else base[: max(0, len(base) + deeper * len(our_step))]
    return moved + line[len(own) :]
