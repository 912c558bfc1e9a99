"""The functions that cases can be made from, and a seeded order that spreads the cases over modules and sizes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from stagebench.cases.material import Tree, as_text
from stagebench.cases.secrets import holds_secret
from stagebench.judging.runners.protocol import SHARED, Findings
from stagebench.languages import language_of
from stagebench.languages.bodies import branches, code_span
from stagebench.languages.syntax import Definition, definitions
from stagebench.mining.change import is_source
from stagebench.mining.test_code import NAME
from stagebench.mining.test_ids import bare_id
from stagebench.records.base import digest

_GENERATED = re.compile(r"(?i)generated (by|from|file|code)|code generated|@generated|auto-?generated|do not edit")
_GENERATED_PATH = re.compile(r"(^|/)migrations?/|_pb2|\.pb\.|\.g(en)?\.|\.d\.ts$")
_SMALLEST, _LONGEST = 3, 60
_MOST_CALLERS = 3
# One function in so many leads a cluster, so that most groups stay small and independent.
_CLUSTER_EVERY = 6
# Functions that more of the suite reaches, as a share or in tests, are slow to judge, and come last.
_COSTLY_SHARE, _COSTLY_TESTS = 0.3, 200


@dataclass(frozen=True)
class Target:
    path: str
    definition: Definition
    span: tuple[int, int]
    """The bytes of its code."""
    lines: int
    tests: frozenset[str] = field(repr=False)
    """Those that pass at HEAD and enter it."""
    shared: bool
    """It runs outside any test too, so every test depends on it."""
    uses: frozenset[str] = field(repr=False)

    @property
    def key(self) -> str:
        return f"{self.path}::{self.definition.name}"

    @property
    def bare_name(self) -> str:
        return self.definition.name.rpartition(".")[2]

    @property
    def branches(self) -> int:
        return branches(self.definition)


def find_targets(tree: Tree, folder: str, head: Findings, dropped: Counter[str]) -> list[Target]:
    """`dropped` counts the other functions, by reason."""
    passed = set(head.having("passed"))
    entered: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for test, reached in head.reached.items():
        for path, numbers in reached.items():
            for line in numbers:
                entered[path][line].add(test)
    targets = []
    for path, source in tree.items():
        if not (language_of(path) and is_source(path) and (folder == "." or path.startswith(f"{folder}/"))):
            continue
        text, found = as_text(source), outer_functions(path, source)
        generated = text is None or _GENERATED.search(text[:600]) or _GENERATED_PATH.search(path)
        names = Counter(function.name for function in found)
        for function in found:
            span = code_span(path, source, function)
            code = source[span[0] : span[1]].decode(errors="replace") if span else ""
            lines = sum(
                bool(re.search(r"\w", line)) and not line.lstrip().startswith(("#", "//")) for line in code.split("\n")
            )
            lines_inside = range(function.first_line, function.last_line + 1)
            tests = (
                {test for line in lines_inside for test in entered[path].get(line, ())} if head.reached else {SHARED}
            )
            if generated or holds_secret(text or ""):
                dropped["function in a generated file, or in one with a likely secret"] += 1
            elif span is None or lines < _SMALLEST - (len(code) > 60) - (len(code) > 90):
                dropped["trivial function"] += 1
            elif lines > _LONGEST:
                dropped[f"function of more than {_LONGEST} lines"] += 1
            elif (
                names[function.name] > 1
                and sum(code_span(path, source, f) is not None for f in found if f.name == function.name) > 1
            ):
                dropped["function whose name is defined twice"] += 1
            elif SHARED not in tests and len(tests & passed) < 2:
                dropped["function that fewer than two tests reach"] += 1
            else:
                reaching = passed if SHARED in tests else tests & passed
                uses = frozenset(NAME.findall(code))
                targets.append(Target(path, function, span, lines, frozenset(reaching), SHARED in tests, uses))
    return targets


def outer_functions(path: str, source: bytes) -> list[Definition]:
    """Those that are in no other function. One that only wraps a whole module, as old JavaScript has, is no other."""
    found, end = [], 0
    for function in definitions(path, source):
        if function.kind == "function" and function.start >= end:
            found.append(function)
            end = function.end if function.last_line - function.first_line < 200 else end
    return found


def in_order(targets: Sequence[Target], tests: int, seed: int) -> list[list[Target]]:
    """Clusters: one function, or a few that work together. Modules take turns, and so do sizes within each."""
    turns, places = Counter[object](), {}
    for target in sorted(targets, key=lambda target: digest(seed, target.key)):
        cost = _cost(target, tests)
        turns[size := (cost, target.path, target.lines > 6, target.lines > 15)] += 1
        places[target.key] = cost, turns[size], digest(seed, target.key)
    turns.clear()
    for target in sorted(targets, key=lambda target: places[target.key]):
        turns[module := (places[target.key][0], target.path)] += 1
        places[target.key] = places[target.key][0], turns[module], places[target.key][2]
    ordered = sorted(targets, key=lambda target: places[target.key])
    homes, clusters, taken, waiting = Counter(target.bare_name for target in targets), [], set[str](), 0
    for target in (target for target in ordered if target.key not in taken):
        cluster = [target]
        if waiting <= 0:
            free = (t for t in ordered if t.key not in taken and places[t.key][0] <= places[target.key][0])
            cluster += _partners(target, free, homes)[: 1 + int(digest(seed, target.key), 16) % 3]
        waiting = _CLUSTER_EVERY - 2 if len(cluster) > 1 else waiting - 1
        taken |= {member.key for member in cluster}
        clusters.append(cluster)
    return clusters


def _cost(target: Target, tests: int) -> int:
    """One that runs on import is the slowest of all: each change needs a fresh start, and the whole suite."""
    if len(target.tests) <= min(max(_COSTLY_SHARE * tests, 50), _COSTLY_TESTS):
        return 0
    return 2 if target.shared else 1


def _partners(target: Target, free: Iterator[Target], homes: Mapping[str, int]) -> list[Target]:
    """Functions that it calls or that call it, in the same tests. Those in other files come first."""

    def calls(caller: Target, called: Target) -> bool:
        return called.bare_name in caller.uses and (homes[called.bare_name] <= 2 or caller.path == called.path)

    linked = [t for t in free if t.bare_name != target.bare_name and (calls(target, t) or calls(t, target))]
    together = [other for other in linked if len(other.tests & target.tests) >= 2]
    return sorted(together, key=lambda other: other.path == target.path)


def callers_of(target: Target, others: Sequence[Target]) -> list[Target]:
    """A few that name it, and that its tests enter too. A name such as `new` would not be enough by itself."""
    shared = {o: len(o.tests & target.tests) for o in others if target.bare_name in o.uses and o.key != target.key}
    return sorted(filter(shared.get, shared), key=lambda other: -shared[other] / len(other.tests))[:_MOST_CALLERS]


def selection(tests: frozenset[str], head: Findings) -> list[str]:
    """A short list of names and files that takes in these tests. Empty for the whole suite."""
    if len(tests) >= len(head.having("passed")):
        return []
    names: dict[str, set[str]] = defaultdict(set)
    for test in tests:
        names[head.files.get(test, "")].add(bare_id(test))
    for path in sorted(filter(None, names), key=lambda path: (-len(names[path]), path)):
        if sum(map(len, names.values())) > 30:
            names[path] = {path}
    return sorted(name for found in names.values() for name in found)
