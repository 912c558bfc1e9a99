"""`repair`: faults are put in, and the model gets a bug report made from one failing test's symptom."""

import re
from collections.abc import Mapping, Sequence
from posixpath import basename
from typing import TYPE_CHECKING

from stagebench.cases.prompt import render
from stagebench.generating.proofs import Edits, Prover, Result
from stagebench.generating.targets import Target
from stagebench.generating.tasks import CaseMaker, steady, values_in
from stagebench.languages.syntax import walk
from stagebench.mining.evidence import why_it_failed
from stagebench.mining.git import NoCase
from stagebench.mining.test_code import NAME, TestCode, is_check, text_of, whole, with_one_row
from stagebench.mining.writer import NewCase
from stagebench.records.base import digest

if TYPE_CHECKING:
    from tree_sitter import Node

_DECOYS = 6
_MOST_FILES = 3
_LONGEST_TEST = 3000
# These name the line that is wrong, and nobody would report them as a bug.
_TYPOS = re.compile(r"(NameError|UnboundLocalError|ReferenceError|SyntaxError)\b")
_NUMBER = re.compile(r"(?<![\w.:])\d[\d.]*")  # and no line or column


def repair_case(
    maker: CaseMaker, prover: Prover, edits: Edits, result: Result, telling: frozenset[str], others: Sequence[Target]
) -> NewCase:
    """`telling` are the tests that each fault fails by itself. `others` are all the functions that could be shown."""
    if not result.loaded:
        raise NoCase("the fault keeps the tests from running")
    failing, targets = maker.code_of(result.failed), [target for target, _ in edits]
    test, text = _symptom(maker, targets, failing, telling, result)
    if (needs := maker.needs(edits, list(dict.fromkeys(failing.values())))).names:
        raise NoCase("the fault removes a name that nothing else gives")
    if not prover.fails_alone(edits, test):
        raise NoCase("the test to report fails only after others")
    shown = (
        [other for other, code in failing.items() if code == failing[test]] if text == whole(failing[test]) else [test]
    )
    if not all(prover.stops_hard_coding(target, [fault], shown) for target, fault in edits):
        raise NoCase("the hidden tests pass a mend for the reported test's calls alone")
    symptom = steady(why_it_failed(result.findings, test))
    extracts = maker.extracts({failing[test]: text}, failing.values())
    task = render(
        "repair.md", "generating", test=test, symptom=symptom, needs=needs, extracts=extracts, count=len(edits)
    )
    on_the_way = [other for other in others if test in other.tests and other not in targets and not other.shared]
    named = any(target.bare_name in NAME.findall(text) for target in targets)
    effort = sum(t.lines for t in targets) // 2 + min(len(on_the_way), 10) + 5 * (not named) + 15 * (len(edits) - 1)
    table, decoys = f"repair/{'interacting' if len(edits) > 1 else 'one'}", _decoys(maker.seed, targets, on_the_way)
    return maker.case(table, task, edits, prover, failing, also_shown=decoys, effort=effort)


def _symptom(
    maker: CaseMaker,
    targets: Sequence[Target],
    failing: Mapping[str, TestCode],
    telling: frozenset[str],
    result: Result,
) -> tuple[str, str]:
    """The test to report and its code. Another failing one, with other values, must stay hidden."""
    options, data = [], {test: maker.data_of(test, code) for test, code in failing.items()}
    values = {test: failing_values(code, why_it_failed(result.findings, test)) for test, code in failing.items()}
    for test in sorted(telling & failing.keys()):
        code, why = failing[test], why_it_failed(result.findings, test)
        # Hard-coding the one answer would pass another test that asks the very same question, or reads the same file.
        apart = [other for other in failing if other != test and not data[other] & data[test]]
        given = values_in(text := whole(code))
        differs = any(values[other] - given for other in apart if failing[other].question != code.question)
        rows = [other for other in apart if failing[other] == code]
        if not differs and code.node.type == "function_definition" and "[" in test:
            text, differs = with_one_row(code, test), any(_asks_otherwise(test, row, result) for row in rows)
        if differs and len(text) <= _LONGEST_TEST and not _TYPOS.match(why):
            points = sum(target.bare_name.strip("_").lower() in f"{test} {text} {why}".lower() for target in targets)
            options.append(((points, "ssert" not in why, len(text) // 400), test, text))
    if not options:
        raise NoCase("no failing test could stay hidden")
    return min(options)[1:]


def failing_values(code: TestCode, why: str) -> set[str]:
    """A test's literal values. If its message tells which check failed, those of its other checks prove nothing."""
    checks = [node for node in walk(code.node) if is_check(node, code.path)]
    if not (failed := _failed_checks(checks, code.path, why)):
        return values_in(code.text)
    source = bytearray(code.text.encode())
    for check in checks:
        if check not in failed:
            source[check.start_byte - code.start : check.end_byte - code.start] = b" " * len(check.text or b"")
    # A failed check may stand inside one that was blanked.
    return values_in("\n".join([source.decode(), *map(text_of, failed)]))


def _failed_checks(checks: Sequence["Node"], path: str, why: str) -> list["Node"]:
    """Those on a line that the message cites, or else those of whose values it quotes the most."""
    rows = {int(line) - 1 for line in re.findall(rf"\b{re.escape(basename(path))}:(\d+)", why)}
    if cited := [check for check in checks if any(check.start_point.row <= row <= check.end_point.row for row in rows)]:
        return cited
    counts = [_count_quoted(values_in(text_of(check)), why) for check in checks]
    most = max(counts, default=0)
    return [check for check, count in zip(checks, counts, strict=True) if count == most > 0]


def _count_quoted(values: set[str], why: str) -> int:
    texts = {value[1:-1] for value in values if not value[0].isdigit()}
    return len(values.intersection(_NUMBER.findall(why))) + sum(text in why for text in texts if text)


def _asks_otherwise(test: str, row: str, result: Result) -> bool:
    """Two rows of one parametrized test may differ only in a setting, and have the same input and answer."""
    ours, theirs = (set(name.partition("[")[2].rstrip("]").split("-")) for name in (test, row))
    first, second = (steady(why_it_failed(result.findings, name)).partition(" + where ")[0] for name in (test, row))
    return first != second or not ours & theirs


def _decoys(seed: int, targets: Sequence[Target], on_the_way: Sequence[Target]) -> list[Target]:
    """Other functions that the reported test enters, shown and requested in just the same way as the faulty ones."""
    files, chosen = {target.path for target in targets}, list[Target]()
    for other in sorted(on_the_way, key=lambda other: (len(other.tests), digest(seed, other.key))):
        if len(chosen) < _DECOYS and len(files | {other.path}) <= max(_MOST_FILES, len(files)):
            chosen.append(other)
            files.add(other.path)
    return chosen
