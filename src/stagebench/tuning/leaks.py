"""The held-out answers: kept from whoever writes a candidate, and refused in what they write."""

import re
from collections.abc import Iterable, Iterator, Mapping

from stagebench.deliveries.source_file import matching_lines
from stagebench.trials.jobs import Material

MASK = "[held out]"
# Quotation marks are left out, since a quotation often changes them.
_TOKEN = re.compile(r"\w+|[^\w\s\"'`\\]")
_COMMENT = re.compile(r"\s(?:#|//).*")
_LONG, _SHORT, _FEWEST_CHARACTERS = 7, 3, 6
_AROUND = 3

Phrase = tuple[str, ...]


def _runs(text: str, sizes: Iterable[int]) -> Iterator[Phrase]:
    tokens = _TOKEN.findall(text)
    return (tuple(tokens[at : at + size]) for size in sizes for at in range(len(tokens) - size + 1))


def _spaced(tokens: Iterable[str]) -> str:
    return f" {' '.join(tokens)} "


def _telling(phrase: Phrase) -> bool:
    words = sum(token[0].isalnum() or token[0] == "_" for token in phrase)
    return len(phrase) >= _SHORT and words >= 2 and len("".join(phrase)) >= _FEWEST_CHARACTERS


def _phrases(before: str, after: str) -> Iterator[Phrase]:
    """Of each changed passage: its long runs of tokens, and its short lines whole."""
    old, new = (text.encode(errors="replace").split(b"\n") for text in (before, after))
    old_end = new_end = 0
    for in_old, in_new, size in matching_lines(old, new):
        if in_old > old_end or in_new > new_end:
            # With the lines around it, since a fix may only move or remove lines.
            yield from _runs(b"\n".join(new[max(new_end - _AROUND, 0) : in_new + _AROUND]).decode(), [_LONG])
            for line in map(bytes.decode, new[new_end:in_new]):
                code = _COMMENT.sub("", line).strip().rstrip(":;,{")
                for form in (code, code.removeprefix("return ")):
                    yield tuple(_TOKEN.findall(form))[:_LONG]
        old_end, new_end = in_old + size, in_new + size


class HeldOutAnswers:
    def __init__(self, cases: Iterable[Material]) -> None:
        """What a case shows before it is solved, in its task and its files, is no part of its answer."""
        self._owners: dict[Phrase, list[Material]] = {}
        self._shown: dict[str, str] = {}
        for case in cases:
            found = {p for path, text in case.fixed.items() for p in _phrases(case.unfixed.get(path, ""), text)}
            for phrase in filter(_telling, found):
                self._owners.setdefault(phrase, []).append(case)

    def _is_secret(self, phrase: Phrase, case: Material) -> bool:
        if case.id not in self._shown:
            self._shown[case.id] = _spaced(_TOKEN.findall("\n".join([case.task, *case.unfixed.values()])))
        return _spaced(phrase) not in self._shown[case.id]

    def _quotations(self, text: str) -> dict[Phrase, str]:
        return {
            phrase: case.id
            for phrase in _runs(text, range(_SHORT, _LONG + 1))
            for case in self._owners.get(phrase, ())
            if self._is_secret(phrase, case)
        }

    def quoted_by(self, before: Mapping[str, str], after: Mapping[str, str]) -> str | None:
        """A case whose answer `after` quotes. What the user's own files say already is theirs to say."""
        if not (changed := [text for path, text in after.items() if text != before.get(path)]):
            return None
        own = self._quotations("\n".join(before.values()))
        return next((case for phrase, case in self._quotations("\n".join(changed)).items() if phrase not in own), None)

    def masked(self, text: str) -> str:
        return "\n".join(MASK if self._quotations(line) else line for line in text.split("\n"))
