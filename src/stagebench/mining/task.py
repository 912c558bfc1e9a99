"""What a model is told about a mined change: all that its tests need, and never the fix."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from posixpath import basename, splitext

from stagebench.cases.material import as_text, is_runner_configuration
from stagebench.cases.prompt import render
from stagebench.cases.secrets import redacted
from stagebench.causes import Cause
from stagebench.languages import language_of
from stagebench.languages.inline_tests import INLINE
from stagebench.mining.change import Change, lines_of
from stagebench.mining.evidence import Evidence, why_it_failed
from stagebench.mining.git import NoCase
from stagebench.mining.needs import find_needs
from stagebench.mining.test_code import (
    GAP,
    NAME,
    TestCode,
    code_in,
    support_for,
    whole,
    without_answers,
)
from stagebench.mining.test_ids import bare_id, locate

_NOISE = re.compile(
    r"(?i)^(signed-off-by|co-authored-by|reviewed-by|acked-by|change-id|git-svn-id):"
    r"|^(auto )?merge (pull request|branch|remote-tracking|of) "
)
_SHORTEST_QUOTED_FIX = 12
_MOST_TESTS = 15
_MOST_LITERALS = 25
_NOTE_CHARACTERS = 2500
_TEST_CHARACTERS = 14_000
# A hidden test that shares this much of its names with a shown one asks for the same behaviour.
_ALIKE = 0.7


@dataclass(frozen=True)
class Task:
    text: str
    title: str
    about: list[str]
    """The tests that the change is about."""
    all_shown: bool
    """It could be made fair only by showing every failing test, whole."""
    quoted: list[str]
    """Test files that it shows whole, and which are therefore no secret."""


def describe(change: Change, message: str, evidence: Evidence, *, with_messages: bool) -> Task:
    after = change.after()
    located = {test: locate(test, evidence.after.files, after, change.hidden) for test in evidence.mended}
    # When a whole file or package fails to load, only the tests that the change touched say anything.
    about = [test for test, code in located.items() if code and _touched(change, code)] or evidence.mended
    codes = list(dict.fromkeys(code for test in about if (code := located[test])))
    if not any(_touched(change, code) for code in codes):
        codes = codes[:2]
    needs = find_needs(change, "\n".join([*(code.text for code in codes), *change.added(change.hidden)]))
    if len(needs.literals) > _MOST_LITERALS or any(len(text) > 1000 for text in needs.literals):
        raise NoCase("its tests need more exact text than a task can state")

    shown = _shown_tests(codes, [*needs.literals, *needs.numbers])
    support = [code for code in support_for(shown, after, change.hidden) if _touched(change, code)]
    extracts = _by_file([*((code, whole(code)) for code in support), *shown.items()])
    for path in (path for path in change.hidden if _matters(change, path, codes)):
        if loose := _loose_lines(change, path, has_tests=any(_touched(change, code) for code in codes)):
            extracts[path] = "\n\n".join(filter(None, [loose, extracts.get(path)]))
    if sum(map(len, extracts.values())) > _TEST_CHARACTERS:
        raise NoCase("its tests ask for more than a task can state")

    message = _without_the_fix(change, "\n".join(line for line in message.splitlines() if not _NOISE.match(line)))
    names = list(dict.fromkeys(map(bare_id, about)))
    text = render(
        "task.md",
        "mining",
        message=message,
        notes=_without_the_fix(change, _notes(change)),
        failures=[(name, _how(evidence, about, name, with_messages)) for name in names[:_MOST_TESTS]],
        more=max(len(names) - _MOST_TESTS, 0),
        needs=needs,
        extracts={path.removesuffix(INLINE): text for path, text in extracts.items()},
        gap=GAP,
        blanked=any(GAP in text for text in extracts.values()),
        removes=change.removes,
        manifests=change.manifest_lines,
    )
    files, said = (
        {path: "".join((as_text(data) or "").split()) for path, data in change.hidden.items()},
        "".join(text.split()),
    )
    quoted = [path for path, content in files.items() if content and content in said]
    all_shown = len(shown) == len(codes) > 0 and all(text == whole(code) for code, text in shown.items())
    return Task(redacted(text), redacted(message.partition("\n")[0][:120]), about, all_shown, quoted)


def _touched(change: Change, code: TestCode) -> bool:
    spans = [hunk.new for hunk in change.hunks.get(code.path, []) if "".join(hunk.added).strip()]
    return any(first <= code.span[1] and code.span[0] <= last for first, last in spans)


def _shown_tests(codes: Sequence[TestCode], given: Sequence[str]) -> dict[TestCode, str]:
    """One in three stays hidden, if a shown one is like it. If none can, all are shown without their answers."""

    def likeness(code: TestCode, others: Iterable[TestCode]) -> float:
        own = set(NAME.findall(code.text)) - {code.bare_name}
        return len(own & {name for other in others for name in NAME.findall(other.text)}) / max(len(own), 1)

    shown = list(codes)
    while len(shown) > max(len(codes) * 2 // 3, 1) or sum(len(code.text) for code in shown[1:]) > _TEST_CHARACTERS / 2:
        fit, number = max((likeness(code, shown[:n] + shown[n + 1 :]), n) for n, code in enumerate(shown))
        if fit < _ALIKE:
            break
        del shown[number]
    return {code: whole(code) if len(shown) < len(codes) else without_answers(code, given) for code in shown}


def _by_file(pieces: Iterable[tuple[TestCode, str]]) -> dict[str, str]:
    files: dict[str, list[str]] = {}
    for code, text in sorted(pieces, key=lambda piece: (piece[0].path, piece[0].span)):
        files.setdefault(code.path, []).append(text)
    return {path: "\n\n".join(texts) for path, texts in files.items()}


def _matters(change: Change, path: str, codes: Sequence[TestCode]) -> bool:
    """False for a new file of code that holds none of the tests, and that none of their files names."""
    if path in change.start or not codes or not language_of(path) or is_runner_configuration(basename(path)):
        return True
    stem, after = splitext(basename(path))[0].encode(), change.after()
    return any(code.path == path or stem in after[code.path] for code in codes)


def _loose_lines(change: Change, path: str, *, has_tests: bool) -> str:
    """What the change adds outside any function: imports, constants, rows of a table, or a file of expected output.

    If that is all that it adds, it is the test, and its last third stays hidden.
    """
    if as_text(change.hidden[path]) is None:
        raise NoCase("its tests need a binary file", path)
    lines, code = lines_of(change.hidden, path), [c for c in code_in(path, change.hidden[path]) if not c.is_type]
    numbers = [n for hunk in change.hunks[path] for n in range(hunk.new[0], hunk.new[1] + 1) if lines[n - 1].strip()]
    loose = [lines[n - 1] for n in numbers if not any(c.span[0] <= n <= c.span[1] for c in code)]
    if language_of(path.removesuffix(INLINE)):
        loose = [line for line in loose if re.search(r"\w", line) and not re.match(r"\s*(class|describe|end\b)", line)]
        if not has_tests and len(loose) > 2:
            loose = [*loose[: len(loose) - len(loose) // 3], GAP]
    return "\n".join(loose)


def _notes(change: Change) -> str:
    """The shortest passages first, since a changelog's entry says more in its space than a page of docs."""
    kept, room = set(), _NOTE_CHARACTERS
    for note in sorted(change.notes, key=len):
        if (room := room - len(note)) >= 0:
            kept.add(note)
    return "\n\n".join(note for note in dict.fromkeys(change.notes) if note in kept)


def _without_the_fix(change: Change, text: str) -> str:
    for line in map(
        str.strip, change.added([path for path in change.reference if language_of(path)] or change.reference)
    ):
        is_code = not line.startswith(("#", "//", '"""', "*")) and re.search(r"[(=\[{]", line)
        if is_code and len(line) >= _SHORTEST_QUOTED_FIX:
            text = text.replace(line, "[code left out]")
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _how(evidence: Evidence, about: list[str], name: str, with_messages: bool) -> str:
    why, fault = why_it_failed(evidence.before, next(t for t in about if bare_id(t) == name)), evidence.before.fault
    if not why:
        return "does not compile" if fault and fault[0] == Cause.BUILD_FAILED else "fails"
    return why[:400] if with_messages else why.partition(": ")[0]
