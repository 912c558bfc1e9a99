"""The race's guarantee and its economy, in seeded simulations."""

import random
from itertools import groupby

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stagebench.configuration.matrix import Price
from stagebench.records.manifest import CaseManifest, Manifest, RaceManifest
from stagebench.reporting.race import log_evidence
from tests.support.races import SimulatedRace


def simulated(rates, units=400, seed=0, group=1, **options):
    """The cases of a group all go the same way, which is the worst case for treating them as independent."""
    draw, order = random.Random(seed), [[f"{unit}-{n}" for n in range(group)] for unit in range(units)]
    results = {name: {} for name in rates}
    for name, rate in rates.items():
        for unit in order:
            results[name] |= dict.fromkeys(unit, None if rate is None else draw.random() < rate)
    return SimulatedRace(results, order, **options)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.floats(0, 0.5), st.floats(0, 1))
def test_no_bet_gains_on_average_when_the_rival_is_the_margin_better(margin, both_ways):
    wins = both_ways * (1 - margin) / 2
    chances = {1: wins, -1: wins + margin, 0: 1 - 2 * wins - margin}
    evidence = {step: numpy.exp(log_evidence(numpy.array([step], float), margin))[0] for step in chances}
    assert sum(chance * evidence[step] for step, chance in chances.items()) == pytest.approx(1)


@pytest.mark.parametrize(("group", "stop_every"), [(1, 10**9), (3, 150)])
def test_a_certified_pick_is_rarely_wrong_in_the_worst_case(group, stop_every):
    wrong, runs = 0, 200
    for seed in range(runs):
        race = simulated({"a": 0.45, "b": 0.45, "best": 0.6501}, 80, seed, group, margin=20)
        while race.run(stop_every).scheduler.has_work:
            pass
        assert len({record.key for record in race.records}) == len(race.records)
        wrong += race.certified and race.pick != "best"
    assert wrong <= 0.05 * runs


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**6), st.sampled_from([0, 5]))
def test_its_trials_follow_from_the_results_and_not_from_timing_or_restarts(seed, load_seconds):
    rates, draw = {"a": 0.6, "b": 0.6, "c": 0.5, "d": 0.2}, random.Random(seed)
    calm = simulated(rates, 120, seed, margin=20, load_seconds=load_seconds).run()
    # Where loads cost nothing, the models' speeds must not matter either.
    seconds = {} if load_seconds else {name: draw.uniform(1, 2) for name in rates}
    rough = simulated(rates, 120, seed, margin=20, load_seconds=load_seconds, seconds=seconds)
    while rough.run(draw.randint(1, 60), draw.randint(1, 30), draw.shuffle).scheduler.has_work:
        pass
    assert sorted(record.key for record in rough.records) == sorted(record.key for record in calm.records)
    assert rough.certified == calm.certified


def test_far_rivals_are_paused_and_a_clear_leader_takes_few_trials():
    race = simulated({"weak": 0.1, "fair": 0.45, "strong": 0.7, "poor": 0.2}).run()
    assert (race.pick, race.certified) == ("strong", True)
    assert len(race.records) < 0.2 * len(race.trials)
    assert race.sequence.count("weak") < race.sequence.count("fair")


def test_a_paused_rival_comes_back_when_the_lead_changes():
    def comes_back(race):
        paused = set()
        while race.run(20).scheduler.has_work and race.sequence[-1] not in paused:
            paused |= set(race.results) - set(race.scheduler.contenders)
        return race.sequence[-1] in paused

    assert any(comes_back(simulated(dict.fromkeys("abcd", 0.5), 200, seed)) for seed in range(20))


def test_loading_takes_at_most_a_tenth_of_the_time():
    race = simulated({"a": 0.5, "b": 0.5, "c": 0.5}, 600, margin=2, load_seconds=10).run(ahead=4)
    turns = [len(list(trials)) for _, trials in groupby(race.sequence)]
    assert len(turns) > 12
    assert min(turns[:12]) >= 90  # later, a turn can end early because its model is no longer needed


def test_an_unmeasured_model_has_not_lost():
    race = simulated({"down": None, "strong": 0.8, "weak": 0.1}).run()
    assert (race.pick, race.certified) == ("strong", False)
    assert race.scheduler.race.uncovered("strong") == ["down"]
    assert len(race.records) < 100


@pytest.mark.parametrize(("prefer", "pick"), [("quality", "best"), ("speed", "quick"), ("cost", "cheap")])
def test_the_quickest_or_cheapest_of_those_within_the_margin(prefer, pick):
    prices = {
        name: Price(input=0, output=price) for name, price in {"best": 9, "quick": 5, "cheap": 2, "bad": 0.1}.items()
    }
    seconds = {"best": 9, "quick": 2, "cheap": 5, "bad": 0.1}
    rates = {"best": 1, "quick": 0.88, "cheap": 0.88, "bad": 0.3}
    race = simulated(rates, margin=25, prefer=prefer, seconds=seconds, prices=prices).run()
    assert (race.pick, race.certified) == (pick, True)


def test_the_order_stands_when_cases_are_added():
    def manifest(**functions):
        return Manifest(cases={name: CaseManifest(family="f", functions=[own]) for name, own in functions.items()})

    first = RaceManifest().extended(earlier := manifest(a="f", b="g", c="f", d="h"), earlier.cases, ["m"])
    assert sorted(first.order) == [["a", "c"], ["b"], ["d"]]
    later = manifest(a="f", b="g", c="f", d="h", e="g", f="i")
    assert first.extended(later, later.cases, ["m"]).order == [*first.order, ["f"]]
