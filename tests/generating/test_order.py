"""The order in which functions are tried."""

from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from stagebench.generating.targets import Target, in_order

SUITE = 1000


@given(st.lists(st.tuples(st.sampled_from([5, 400, SUITE]), st.sampled_from("abc")), max_size=12), st.integers(0, 99))
def test_functions_that_are_slow_to_judge_come_late_and_none_is_lost(functions, seed):
    targets = [
        Target(path, SimpleNamespace(name=f"f{n}"), (0, 0), n, frozenset(range(reach)), reach == SUITE, frozenset())
        for n, (reach, path) in enumerate(functions)
    ]
    reaches = [len(target.tests) for cluster in in_order(targets, SUITE, seed) for target in cluster]
    assert reaches == sorted(reach for reach, _ in functions)
