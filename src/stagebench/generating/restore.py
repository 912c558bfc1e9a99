"""`restore`: bodies are removed, and the model writes them from their signatures, docs, callers and some tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from stagebench.cases.material import Tree
from stagebench.cases.prompt import render
from stagebench.generating.proofs import Prover, Result, covering
from stagebench.generating.targets import Target
from stagebench.generating.tasks import CaseMaker
from stagebench.languages.bodies import removed, trivial
from stagebench.languages.mutations import Mutation
from stagebench.mining.git import NoCase
from stagebench.mining.test_code import NAME, TestCode, whole
from stagebench.mining.writer import NewCase

# With more, neither a few mutants nor a few tests can stand for all that it does.
MOST_BRANCHES = 8
_MOST_SHOWN = 10
_TEST_CHARACTERS = 9000
_TOO_WEAK = "its tests are too weak: "


@dataclass(frozen=True)
class Restorable:
    target: Target
    failing: frozenset[str]
    kills: list[frozenset[str]]
    """For each wrong body, the tests that stop it."""
    trivial_kills: list[frozenset[str]]
    """The same for the trivial bodies alone. A hard-coded answer is such a body, with the shown tests special-cased."""


def empty_bodies(tree: Tree, target: Target) -> list[Mutation]:
    """The trivial ones, and last none at all."""
    return [*trivial(target.path, tree[target.path], target.definition, target.span), removed(target.path, target.span)]


def prove_restorable(
    maker: CaseMaker, prover: Prover, target: Target, mutants: Mapping[Mutation, Result]
) -> Restorable:
    if target.branches > MOST_BRANCHES:
        raise NoCase(f"it has more than {MOST_BRANCHES} branches, which is too many to describe")
    real = [result for result in mutants.values() if result.loaded or result.hung]
    if real and 2 * sum(result.stopped for result in real) <= len(real):
        raise NoCase(f"{_TOO_WEAK}they stop no more than half of its mutants")
    *bodies, missing = empty_bodies(maker.tree, target)
    idle = []
    for body in bodies:
        idle.append(prover.run([(target, body)]))
        if not idle[-1].stopped:
            raise NoCase(f"{_TOO_WEAK}a trivial body passes")
    if not (start := prover.run([(target, missing)])).stopped:
        raise NoCase(f"{_TOO_WEAK}they pass with no body")
    kills = [result.failed for result in [*real, *idle] if result.failed]
    # If the tests could not even load, or a panic ended them, those that enter the function are the ones that fail.
    failing = start.failed | prover.unrun(start.findings)
    trivial_kills = [
        prover.seen_to_fail([(target, body)], result)
        for body, result in zip(bodies, idle, strict=True)
        if result.failed
    ]
    return Restorable(target, failing, kills, trivial_kills)


def restore_case(maker: CaseMaker, prover: Prover, proved: Sequence[Restorable]) -> NewCase:
    targets = [one.target for one in proved]
    edits = [(target, removed(target.path, target.span)) for target in targets]
    if len(proved) > 1 and not prover.run(edits).stopped:
        raise NoCase(f"{_TOO_WEAK}they pass with no body")
    failing = maker.code_of(frozenset().union(*(one.failing for one in proved)))
    shown = _shown_tests(proved, failing)
    needs = maker.needs(edits, list(dict.fromkeys(failing.values())))
    extracts = maker.extracts({code: whole(code) for code in shown}, failing.values())
    task = render("restore.md", "generating", targets=targets, needs=needs, extracts=extracts)
    effort = sum(target.lines + 2 * target.branches for target in targets) + 5 * (len(targets) - 1)
    return maker.case(f"restore/{'several' if len(proved) > 1 else 'one'}", task, edits, prover, failing, effort=effort)


def _shown_tests(proved: Sequence[Restorable], failing: Mapping[str, TestCode]) -> list[TestCode]:
    """One that stops each wrong body, and then those that add most. A third, and at least one, stay hidden."""
    targets, kills = [one.target for one in proved], [kill for one in proved for kill in one.kills]
    codes = list(dict.fromkeys(failing.values()))
    names = {part.lower().strip("_") for target in targets for part in target.definition.name.split(".")}
    words = {code: set(NAME.findall(code.text)) for code in codes}
    known = frozenset().union(*(target.uses for target in targets))

    def aim(code: TestCode) -> tuple[int, int]:
        """Tests that are about the function come first, and short ones."""
        return -sum(name in f"{code.name} {code.text}".lower() for name in names), len(code.text)

    def hidden_stop_trivial(shown: Sequence[TestCode]) -> bool:
        """A test that fails with no body may still pass with a trivial one, as when it loops over an empty result."""
        stoppers = (kill for one in proved for kill in one.trivial_kills)
        return all(any(failing.get(test) not in shown for test in kill) for kill in stoppers)

    shown = list(
        dict.fromkeys(failing[test] for test in covering(kills, {t: aim(code) for t, code in failing.items()}))
    )
    if len(codes) < 2 or len(shown) == len(codes):
        raise NoCase("no failing test could stay hidden")
    if not hidden_stop_trivial(shown):
        raise NoCase(f"{_TOO_WEAK}the hidden ones pass a trivial body")
    while len(shown) < min(max(len(codes) * 2 // 3, 1), _MOST_SHOWN):
        seen = set().union(*(words[code] for code in shown))
        if not (rest := [code for code in codes if code not in shown and hidden_stop_trivial([*shown, code])]):
            break
        best = min(
            rest,
            key=lambda code: (
                -len(words[code] & known - seen),
                aim(code)[0],
                -len(words[code] - seen) / len(words[code]),
            ),
        )
        if shown and sum(len(code.text) for code in [*shown, best]) > _TEST_CHARACTERS:
            break
        shown.append(best)
    return shown
