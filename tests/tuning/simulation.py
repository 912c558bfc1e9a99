"""Whole tunings of one candidate, on drawn results. `python -m tests.tuning.simulation` prints the docs' table."""

from fractions import Fraction

import numpy

from stagebench.reporting.noise import ALPHA
from stagebench.reporting.race import log_evidence
from stagebench.tuning.evidence import BAR, log_stakes, within_reach
from stagebench.tuning.rule import BATCH, MARGIN, Outcomes, judge_finalist, promising
from stagebench.tuning.split import MOST_FOR_TUNING

SIZES = (10, 20, 50, 100, 200, 400, 500)
ROWS = {
    "25% to 75%": (0.25, 0.75, False),
    "30% to 50%": (0.3, 0.5, False),
    "25.5% to 33%, each case always going the same way": (0.255, 0.33, True),
    "25.5% to 33%": (0.255, 0.33, False),
    "None: 30% to 30%": (0.3, 0.3, False),
}
_HALVES = [Fraction(passes, 2) for passes in range(3)]


def outcomes(passes):
    return Outcomes({case: _HALVES[count] for case, count in enumerate(passes)}, {}, {})


def decide(new, old, looks):
    """The rule's word at the first look where it has one, and the cases that it took."""
    for count in looks:
        ruling = judge_finalist(outcomes(new[:count]), outcomes(old[:count]), [[n] for n in range(count)], len(new))
        if ruling.state != "open":
            return ruling.state == "adopted", count
    raise AssertionError("the last look left it open")


def every_look(total):
    return [*range(BATCH, total, BATCH), total]


def tunings(before, after, steady, cases, runs, *, skipping=True):
    """For each run, whether it adopts, and the held-out cases that it takes. A case has two trials."""
    draw, tuning = numpy.random.default_rng(cases), min(cases // 2, MOST_FOR_TUNING)
    if steady:
        hardness = draw.random((runs, cases))
        old, new = 2 * (hardness < before), 2 * (hardness < after)
    else:
        old, new = draw.binomial(2, before, (runs, cases)), draw.binomial(2, after, (runs, cases))
    total, differences = cases - tuning, (new - old)[:, tuning:] / 2
    for ours, theirs, gains, stakes in zip(new, old, differences, log_stakes(differences, total), strict=True):
        if not promising(outcomes(ours[:tuning]), outcomes(theirs[:tuning])):
            yield False, 0
            continue
        # For speed, the rule is not asked before a look at which it could stop.
        over = numpy.maximum.accumulate((stakes >= BAR) | (log_evidence(-gains, MARGIN) >= -numpy.log(ALPHA)))
        looks = every_look(total)
        due = [n for n in looks if n == total or over[n - 1] or not within_reach(stakes[n - 1], total - n)]
        yield decide(ours[tuning:], theirs[tuning:], due if skipping else looks)


def main():
    print(f"| True gain | {' | '.join(map(str, SIZES))} | Held-out cases taken, of 340 |")
    for name, row in ROWS.items():
        found = {cases: numpy.array(list(tunings(*row, cases, 1000 if cases == 400 else 300))) for cases in SIZES}
        shares = " | ".join(f"{runs[:, 0].mean():.1%}" for runs in found.values())
        print(f"| {name} | {shares} | {found[400][:, 1].mean():.0f} |")


if __name__ == "__main__":
    main()
