"""Running changed functions, and choosing the tests that a task shows."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stagebench import go_test
from stagebench.generating.generate import Batch, settled
from stagebench.generating.proofs import Prover, covering
from stagebench.generating.restore import prove_restorable
from stagebench.generating.targets import find_targets
from stagebench.judging.runners.protocol import Findings, Runner
from stagebench.mining.git import NoCase


@dataclass
class ScriptedTester:
    run: Callable
    runner: Runner = field(default_factory=go_test)


def prover_of(run, head):
    target = SimpleNamespace(tests=frozenset(head.outcomes), path="a.go")
    return Prover(ScriptedTester(run), {}, head, [target])


def test_tests_that_are_as_good_are_taken_by_name_and_never_by_the_order_of_a_set():
    kills = [frozenset(f"test_{group}_{n:02}" for n in range(40)) for group in "abc"]
    alike = dict.fromkeys(frozenset().union(*kills), 0)
    assert covering(kills, alike) == ["test_a_00", "test_b_00", "test_c_00"]


def test_a_function_is_given_up_after_two_hangs():
    head, hangs = Findings(outcomes={"test_a": "passed"}), iter([False, True, False, True])

    def run(*_):
        return SimpleNamespace(
            findings=head, passed={"test_a"}, stopped=next(hangs), shell=SimpleNamespace(seconds_used=1)
        )

    prover = prover_of(run, head)
    assert [prover.run([]).hung for _ in range(3)] == [True, False, True]
    with pytest.raises(NoCase, match="hang"):
        prover.run([])


@pytest.mark.parametrize("hanging", [b"return None", b"return []", b"raise NotImplementedError"])
def test_a_hang_does_not_prove_that_a_trivial_or_missing_body_fails(hanging):
    tree = {"a.py": b"def f(a):\n    b = [a]\n    b += [a]\n    return b\n"}
    head = Findings(outcomes=dict.fromkeys("xy", "passed"))
    (target,) = find_targets(tree, ".", head, Counter())

    def run(files, *_):
        hangs, outcome = hanging in files["a.py"], "passed" if files == tree else "failed"
        findings = Findings(outcomes={} if hangs else dict.fromkeys("xy", outcome))
        return SimpleNamespace(findings=findings, stopped=hangs, shell=SimpleNamespace(seconds_used=1))

    with pytest.raises(NoCase, match="not seen to fail"):
        prove_restorable(SimpleNamespace(tree=tree), Prover(ScriptedTester(run), tree, head, [target]), target, {})


def test_a_test_that_a_panic_kept_from_running_counts_only_once_it_is_seen_to_fail():
    head = Findings(outcomes=dict.fromkeys("abc", "passed"))
    runs = iter([head.outcomes, {"a": "failed"}, {"b": "passed", "c": "failed"}])

    def run(*_):
        findings = Findings(outcomes=next(runs))
        passed = set(findings.having("passed"))
        return SimpleNamespace(findings=findings, passed=passed, stopped=False, shell=SimpleNamespace(seconds_used=1))

    prover = prover_of(run, head)
    assert prover.seen_to_fail([], prover.run([])) == {"a", "c"}


def written(order, finishing, most):
    cases = []
    for batch in settled(order, finishing, lambda: most - len(cases)):
        cases.extend(batch.cases[: most - len(cases)])
    return cases


@given(st.lists(st.integers(0, 4), max_size=12), st.integers(1, 30), st.randoms())
def test_the_same_cases_fit_whichever_batch_finishes_first(sizes, most, chance):
    order = [Batch(0, ["function"], [(number, n) for n in range(size)]) for number, size in enumerate(sizes)]
    assert sorted(written(order, chance.sample(order, len(order)), most)) == written(order, order, most)


def test_a_batch_that_never_finishes_holds_up_no_other():
    order = [Batch(0, ["function"], [number]) for number in range(5)]
    assert written(order, order[1:], 400) == [1, 2, 3, 4]
