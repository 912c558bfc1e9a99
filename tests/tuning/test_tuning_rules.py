"""The decision rule: how often it adopts, rightly and wrongly, and when it stops."""

from fractions import Fraction

import numpy
import pytest

from stagebench.reporting.race import log_evidence
from stagebench.tuning.evidence import BAR, log_stakes, smallest_gain
from stagebench.tuning.rule import Outcomes, judge_finalist, promising
from tests.tuning.simulation import decide, every_look, tunings


def outcomes(scores, tokens=None, seconds=None):
    tokens = [100] * len(scores) if tokens is None else tokens
    return Outcomes(*(dict(enumerate(values)) for values in (map(Fraction, scores), tokens, seconds or tokens)))


def alone(count):
    return [[case] for case in range(count)]


def adopted_share(runs):
    return numpy.mean([adopted for adopted, _ in runs])


def test_on_400_cases_a_gain_from_30_to_50_is_adopted():
    assert adopted_share(tunings(0.3, 0.5, False, 400, 100)) >= 0.9


def test_on_400_cases_no_gain_is_not():
    assert adopted_share(tunings(0.3, 0.3, False, 400, 150)) <= 0.05


def test_the_simulation_skips_only_looks_that_decide_nothing():
    assert list(tunings(0.3, 0.4, False, 60, 40)) == list(tunings(0.3, 0.4, False, 60, 40, skipping=False))


@pytest.mark.parametrize("units", [5, 12, 150])
@pytest.mark.parametrize(
    ("values", "chances"),
    [((1, -1), (0.5, 0.5)), ((0.5, 0, -0.5), (0.2, 0.6, 0.2)), ((0.25, -1), (0.8, 0.2)), ((1, -0.25), (0.2, 0.8))],
)
def test_with_no_mean_gain_looking_after_every_unit_rarely_adopts(units, values, chances):
    differences = numpy.random.default_rng(units).choice(values, (4000, units), p=chances)
    assert (log_stakes(differences, units) >= BAR).any(axis=1).mean() <= 0.05


def test_with_no_end_in_sight_the_evidence_is_that_of_choose():
    differences = numpy.random.default_rng(1).choice([1, 0.5, 0, -1], 60)
    assert log_stakes(differences, 10**9) == pytest.approx(log_evidence(differences, 0))


def test_a_bet_does_not_depend_on_what_comes_later():
    differences = numpy.random.default_rng(2).choice([1, 0, -1, numpy.nan], 40)
    assert log_stakes(differences[:15], 40) == pytest.approx(log_stakes(differences, 40)[:15])


@pytest.mark.parametrize(
    ("new", "old", "expected"),
    [
        ([2] * 5, [0] * 5, (True, 5)),
        ([2] * 4, [0] * 4, (False, 4)),
        ([2] * 300, [0] * 300, (True, 10)),
        ([0] * 300, [2] * 300, (False, 10)),
        ([0] * 300, [0] * 300, (False, 95)),
        ([0] * 8, [0] * 8, (False, 5)),
    ],
)
def test_it_stops_as_soon_as_it_knows(new, old, expected):
    assert decide(new, old, every_look(len(new))) == expected


def test_cases_that_share_a_function_count_once():
    groups = [list(range(first, first + 10)) for first in range(0, 40, 10)]
    ruling = judge_finalist(outcomes([1] * 40), outcomes([0] * 40), groups, 4)
    assert (ruling.state, "40 held-out cases in 4 groups" in ruling.reason) == ("unproved", True)


def test_a_case_that_only_the_candidate_cannot_take_counts_against_it():
    candidate, original = outcomes([1] * 6), outcomes([0] * 6 + [1] * 6)
    assert not promising(Outcomes(candidate.scores, {}, {}), original)
    assert judge_finalist(candidate, original, [[n, n + 6] for n in range(6)], 6).state == "rejected"


@pytest.mark.parametrize(
    ("scores", "tokens", "seconds", "state"),
    [
        ([1] * 59, 50, 50, "adopted"),
        ([1] * 58, 50, 50, "unproved"),
        ([1] * 58 + [0], 50, 50, "rejected"),
        ([1] * 59, 95, 95, "rejected"),
        ([1] * 59, 50, 200, "rejected"),
        ([1] * 59, 170, 170, "rejected"),
    ],
)
def test_a_saving_must_be_clear_and_rule_out_a_drop(scores, tokens, seconds, state):
    count = len(scores)
    finalist = outcomes(scores, [tokens] * count, [seconds] * count)
    assert judge_finalist(finalist, outcomes([1] * count), alone(count), count).state == state


def test_a_saving_is_looked_at_only_once():
    assert judge_finalist(outcomes([1] * 100, [50] * 100), outcomes([1] * 100), alone(100), 105).state == "open"


def test_costs_that_only_vary_are_rarely_a_saving():
    draw = numpy.random.default_rng(3)
    sides = ([outcomes([1] * 60, *draw.lognormal(0, 0.8, (2, 60)).tolist()) for _ in range(2)] for _ in range(300))
    assert sum(judge_finalist(*pair, alone(60), 60).state == "adopted" for pair in sides) <= 4


def test_the_gain_that_it_says_it_could_show_is_one_that_it_shows():
    points = smallest_gain([2] * 50)
    assert 0.7 <= adopted_share(tunings(0.5 - points / 200, 0.5 + points / 200, False, 100, 200)) <= 0.9
    assert smallest_gain([2] * 4) is None
