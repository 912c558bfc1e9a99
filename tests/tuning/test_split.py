"""What is held out, and how it is kept from the tuner and out of its candidates."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stagebench.records.base import digest
from stagebench.trials.jobs import Material
from stagebench.tuning.leaks import HeldOutAnswers
from stagebench.tuning.split import modules_of, readable_source, split, units_of


def material(number, unfixed=None, answers=(), **fields):
    fields = {"private": False, "environment": None, "paths": [], "position": number, **fields}
    return Material(id=str(number), fingerprint="", unfixed=unfixed or {}, answers=list(answers), **fields)


def generated(number, *functions):
    return material(number, position=None, generated=True, source="shop", functions=list(functions))


def ids(cases):
    return [case.id for case in cases]


def test_the_tuner_gets_the_older_cases_and_no_answer():
    sides = split([material(n) for n in (3, 1, 4, 2)], 0)
    assert (ids(sides.tuning), ids(sides.held_out)) == (["1", "2"], ["3", "4"])
    tuning = [material(1), material(2, {"b.py": "broken"}, [digest("b.py", "mended")])]
    tree = {"a.py": b"plain", "b.py": b"mended", "c.py": b"held-out answer", ".env": b"KEY=1"}
    every = [*tuning, material(3, answers=[digest("c.py", "held-out answer")])]
    assert readable_source(tree, tuning, every) == {"a.py": "plain", "b.py": "broken"}


def test_one_undated_case_does_not_undo_the_split_by_age():
    sides = split([*map(material, range(1, 21)), material(None)], 0)
    assert [case.position for case in sides.tuning if case.position] == list(range(1, 10))


def test_a_large_suite_holds_most_of_its_cases_out():
    sides = split([generated(n, f"m{n % 20}.py::f{n}") for n in range(400)], 0)
    assert (len(sides.tuning), len(sides.held_out)) == (60, 340)


def test_a_mined_case_goes_with_the_generated_ones_of_its_module():
    cases = [generated(n, f"m{n % 2}.py::f{n}") for n in range(8)]
    cases += [material(8 + n, source="shop", fixed=dict.fromkeys(paths, "")) for n, paths in enumerate(MINED)]
    sides = split(cases, 0)
    assert sorted([ids(sides.tuning), ids(sides.held_out)]) == [list("02468"), list("13579")]
    assert ids(sides.set_aside) == ["10"]


MINED = (["m0.py"], ["m1.py"], ["m0.py", "m1.py"])
functions = st.builds("m{}.py::f{}".format, st.integers(0, 3), st.integers(0, 3))


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(functions, min_size=1, max_size=2), min_size=1, max_size=14), st.integers(0, 9))
def test_every_case_has_one_place_and_no_function_is_on_both_sides(changed, seed):
    cases = [generated(number, *names) for number, names in enumerate(changed)]
    sides = split(cases, seed)
    assert sides.tuning
    assert sorted(ids([*sides.tuning, *sides.held_out, *sides.set_aside])) == sorted(ids(cases))
    assert not {f for c in sides.tuning for f in c.functions} & {f for c in sides.held_out for f in c.functions}
    if len({module for case in cases if len(modules_of(case)) == 1 for module in modules_of(case)}) > 1:
        assert not {m for c in sides.tuning for m in modules_of(c)} & {m for c in sides.held_out for m in modules_of(c)}


def test_cases_that_share_a_function_by_way_of_a_third_are_one_unit():
    cases = [generated(1, "a::f"), generated(2, "a::g"), generated(3, "a::f", "a::g"), generated(4, "a::h")]
    assert sorted(map(ids, units_of(cases))) == [["1", "2", "3"], ["4"]]


RIGHT = """def fee(cents, member):
    if cents >= 3000:
        return 0
    return round(cents * RATES["ship"]) + 499  # flat


def log(first, second):
    write(
        first,
        second,
    )
    return None
"""
STARTS = {
    "restore": "def fee(cents, member):\n    raise NotImplementedError\n" + RIGHT[RIGHT.index("\n\n\ndef log") :],
    "swapped": RIGHT.replace("first,\n        second,", "second,\n        first,"),
}
ANSWERS = HeldOutAnswers(
    material(name, {"a.py": start}, position=None, fixed={"a.py": RIGHT}) for name, start in STARTS.items()
)


@pytest.mark.parametrize(
    ("text", "case"),
    [
        ("- Write `if cents >= 3000:` first.", "restore"),
        ("Use round( cents*RATES['ship'] )+499.", "restore"),
        ("#!/bin/sh\nprintf 'if cents >= 3000:\\n  return 0'", "restore"),
        ("Call write(first, second,) so.", "swapped"),
        ("Look at `fee(cents, member)` in a.py, and never return None or return 0.", None),
        ("Rates live in RATES. Run the tests, and round at the end.", None),
    ],
)
def test_a_quotation_is_found_however_it_is_spaced(text, case):
    assert ANSWERS.quoted_by({}, {"A.md": text}) == case


def test_what_the_user_wrote_is_no_quotation():
    own = "Free shipping: if cents >= 3000.\n"
    assert ANSWERS.quoted_by({"A.md": own}, {"A.md": f"{own}Run the tests.\n"}) is None


def test_an_answer_is_masked_in_what_the_tuner_reads():
    shown = "1: def fee(cents, member):\n2:     if cents >= 3000:\n"
    assert ANSWERS.masked(shown) == "1: def fee(cents, member):\n[held out]\n"
