"""`restore`: bodies are removed, and the model writes them from their signatures, docs, callers and some tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from stagebench.cases.material import Tree
from stagebench.cases.prompt import render
from stagebench.generating.proofs import Edits, Prover, Result, covering
from stagebench.generating.targets import Target, callers_of
from stagebench.generating.tasks import CaseMaker, values_in
from stagebench.languages.bodies import blanked, is_typescript, removed, trivial
from stagebench.languages.empty_results import hides_result_type
from stagebench.languages.mutations import GUARD, UPDATE, Mutation, mutations
from stagebench.mining.git import NoCase
from stagebench.mining.test_code import NAME, TestCode, whole
from stagebench.mining.writer import NewCase

# With more, neither a few mutants nor a few tests can stand for all that it does.
MOST_BRANCHES = 8
_MOST_SHOWN, _MOST_DROPPED = 10, 6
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
    result_kills: list[frozenset[str]]
    """The same for each result that is left blank. An answer could hard-code just that one, and be right otherwise."""
    fallbacks: list[Mutation]
    """The trivial bodies that compile, or else the missing body."""


def _without_a_step(tree: Tree, target: Target) -> list[Mutation]:
    """A model cannot guess a step that only hidden tests ask for. A loop that lacks one would often never end."""
    if target.uses & {"while", "until", "loop"}:
        return []
    found = mutations(tree[target.path], target.definition)
    return [mutation for mutation in found if mutation.kind in (GUARD, UPDATE) and not mutation.text][-_MOST_DROPPED:]


def _failing_run(prover: Prover, edits: Edits, weakness: str) -> Result:
    """A hang proves nothing: the judge waits longer than a proof does, and the tests may pass in the end."""
    result = prover.run(edits)
    if result.hung:
        raise NoCase("its tests hang with a trivial body or with none, and so are not seen to fail")
    if not result.stopped:
        raise NoCase(f"{_TOO_WEAK}{weakness}")
    return result


def prove_restorable(
    maker: CaseMaker, prover: Prover, target: Target, mutants: Mapping[Mutation, Result]
) -> Restorable:
    if target.branches > MOST_BRANCHES:
        raise NoCase(f"it has more than {MOST_BRANCHES} branches, which is too many to describe")
    if hides_result_type(target.definition):
        raise NoCase("its result's type is not spelled out, so an empty result cannot be tried")
    real = [result for result in mutants.values() if result.loaded or result.hung]
    if real and 2 * sum(result.stopped for result in real) <= len(real):
        raise NoCase(f"{_TOO_WEAK}they stop no more than half of its mutants")
    path, function, span = target.path, target.definition, target.span
    idle = {
        body: _failing_run(prover, [(target, body)], "a trivial body passes")
        for body in trivial(path, maker.tree[path], function, span)
    }
    start = _failing_run(prover, [(target, removed(path, span))], "they pass with no body")
    shortened = [prover.run([(target, body)]) for body in _without_a_step(maker.tree, target) if body not in mutants]
    kills = [result.failed for result in [*real, *idle.values(), *shortened] if result.failed]
    # If the tests could not even load, or a panic ended them, those that enter the function are the ones that fail.
    failing = start.failed | prover.unrun(start.findings)
    blank = {body: prover.run([(target, body)]) for body in blanked(path, function, span)}

    def stoppers(results: Mapping[Mutation, Result]) -> list[frozenset[str]]:
        return [prover.seen_to_fail([(target, body)], result) for body, result in results.items() if result.failed]

    fallbacks = [body for body, result in idle.items() if result.failed] or [removed(path, span)]
    return Restorable(target, failing, kills, stoppers(idle), stoppers(blank), fallbacks)


def restore_case(maker: CaseMaker, prover: Prover, proved: Sequence[Restorable], others: Sequence[Target]) -> NewCase:
    targets = [one.target for one in proved]
    edits = [(target, removed(target.path, target.span)) for target in targets]
    if len(proved) > 1:
        _failing_run(prover, edits, "they pass with no body")
    failing = maker.code_of(frozenset().union(*(one.failing for one in proved)))
    for shown in dict.fromkeys(_shown_tests(proved, failing)):
        tests = [test for test, code in failing.items() if code in shown]
        if all(prover.stops_hard_coding(one.target, one.fallbacks, tests) for one in proved):
            break
    else:
        raise NoCase(f"{_TOO_WEAK}the hidden ones pass a table of the shown ones' calls")
    needs = maker.needs(edits, list(dict.fromkeys(failing.values())))
    extracts = maker.extracts({code: whole(code) for code in shown}, failing.values())
    typed = any(is_typescript(target.path) for target in targets)
    task = render("restore.md", "generating", targets=targets, needs=needs, extracts=extracts, typescript=typed)
    effort = sum(target.lines + 2 * target.branches for target in targets) + 5 * (len(targets) - 1)
    table = f"restore/{'several' if len(proved) > 1 else 'one'}"
    callers = [caller for target in targets for caller in callers_of(target, others)]
    return maker.case(table, task, edits, prover, failing, callers=callers, effort=effort)


def _shown_tests(proved: Sequence[Restorable], failing: Mapping[str, TestCode]) -> list[tuple[TestCode, ...]]:
    """Two choices: one test that stops each wrong body and then those that add most, or the former alone.

    A third, and at least one, stay hidden.
    """
    targets, kills = [one.target for one in proved], [kill for one in proved for kill in one.kills]
    codes = list(dict.fromkeys(failing.values()))
    names = {part.lower().strip("_") for target in targets for part in target.definition.name.split(".")}
    words = {code: set(NAME.findall(code.text)) for code in codes}
    values = {code: values_in(code.text) for code in codes}
    known = frozenset().union(*(target.uses for target in targets))

    def aim(code: TestCode) -> tuple[int, int]:
        """Tests that are about the function come first, and short ones."""
        return -sum(name in f"{code.name} {code.text}".lower() for name in names), len(code.text)

    def hidden_stop(wrong: Sequence[frozenset[str]], shown: Sequence[TestCode]) -> bool:
        """A hidden test counts only if it is no namesake of a shown one, and has a value that none has, or no value."""
        given = set().union(*(values[code] for code in shown))
        asked = {code.question for code in shown}
        repeats = {code for code in codes if code.question in asked or (values[code] and values[code] <= given)}
        return all(any(failing.get(test) not in repeats for test in kill) for kill in wrong)

    trivial_kills = [kill for one in proved for kill in one.trivial_kills]
    result_kills = [kill for one in proved for kill in one.result_kills]
    guarded = [*trivial_kills, *result_kills]
    preference = {test: (not hidden_stop(guarded, [code]), aim(code)) for test, code in failing.items()}
    shown = list(dict.fromkeys(failing[test] for test in covering(kills, preference)))
    if len(codes) < 2 or len(shown) == len(codes):
        raise NoCase("no failing test could stay hidden")
    if not hidden_stop(trivial_kills, shown):
        raise NoCase(f"{_TOO_WEAK}the hidden ones pass a trivial body")
    if not hidden_stop(result_kills, shown):
        raise NoCase(f"{_TOO_WEAK}only the shown ones check one of its results")
    fewest = tuple(shown)
    while len(shown) < min(max(len(codes) * 2 // 3, 1), _MOST_SHOWN):
        seen = set().union(*(words[code] for code in shown))
        if not (rest := [code for code in codes if code not in shown and hidden_stop(guarded, [*shown, code])]):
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
    return [choice for choice in (tuple(shown), fewest) if choice]
