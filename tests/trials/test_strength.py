"""`stagebench verify --mutate`."""

START = """\
def is_adult(age):
    return age >= 18


def price(age, base):
    return base


def unrelated(a, b):
    return a + b
"""
REFERENCE = START.replace("    return base\n", "    if not is_adult(age):\n        return base - 5\n    return base\n")
CASE = """
import pytest


@pytest.mark.official
@pytest.mark.case(
    "tickets", family="team", files=["t.py"], task="Children pay 5 less.", start={start!r}, reference={reference!r}
)
def test_tickets(delivery, judge):
    judge.accept(delivery)
    judge.run("prices", 'python3 -c "from t import price; assert {check}"')
"""


def verified(bench, check, *options):
    bench.write(
        "bench_tests/test_tickets.py", CASE.format(start={"t.py": START}, reference={"t.py": REFERENCE}, check=check)
    )
    return bench.stagebench("verify", "--sandbox", "bwrap", "--mutate", *options)


def test_a_survivor_is_listed_until_a_test_stops_it_or_a_reason_excuses_it(bench):
    weak = "(price(10, 20), price(40, 20)) == (15, 20)"
    done = verified(bench, weak)
    assert (done.status, "WEAK      tickets" in done.stdout, "+ return age > 18" in done.stdout) == (1, True, True), (
        done.output
    )
    strength = verified(bench, weak, "--json").json()[0]["strength"]
    (survivor,) = strength["survivors"]  # in a function that the change relies on, and none in the unrelated one
    assert (survivor["line"], survivor["kind"], strength["stopped"] >= 2) == (2, "boundary", True)

    bench.write("repos/tickets/equivalent.toml", f'{survivor["id"]} = "Nobody is exactly 18."\n')
    done = verified(bench, weak)
    assert (done.status, "1 equivalent" in done.stdout) == (0, True), done.output
    done = verified(bench, f"{weak} and price(18, 20) == 20")
    assert (done.status, "WEAK" in done.stdout, "is not a survivor; remove it" in done.stdout) == (1, False, True)
    bench.write("repos/tickets/equivalent.toml", f'{survivor["id"]} = ""\n')
    assert "why no test could tell" in verified(bench, weak).stderr


def test_one_survivor_can_be_tried_again_alone(bench):
    weak = "(price(10, 20), price(40, 20)) == (15, 20)"
    (survivor,) = verified(bench, weak, "--json").json()[0]["strength"]["survivors"]
    alone = ["--case", "tickets", "--mutant", survivor["id"]]
    assert "0 of 1 mutant was stopped" in verified(bench, weak, *alone).stdout
    done = verified(bench, f"{weak} and price(18, 20) == 20", *alone)
    assert (done.status, "1 of 1 mutant was stopped" in done.stdout) == (0, True), done.output
    assert "tickets has no mutant 0badbeef" in verified(bench, weak, *alone[:-1], "0badbeef").stderr
    assert "needs one --case" in verified(bench, weak, *alone[2:]).stderr


def test_a_mutant_that_the_build_refuses_is_not_counted_as_stopped(bench):
    case = CASE.format(start={"t.py": START}, reference={"t.py": REFERENCE}, check="price(10, 20) == 15")
    build = '    judge.build("compile", "grep -q \'age >= 18\' t.py")\n'
    bench.write("bench_tests/test_tickets.py", case.replace("    judge.run(", f"{build}    judge.run("))
    strength = bench.stagebench("verify", "--sandbox", "bwrap", "--mutate", "--json").json()[0]["strength"]
    assert (strength["not_built"], strength["survivors"]) == (1, [])


def test_a_mutant_that_hangs_is_stopped_sooner_than_a_model_would_be(bench):
    """With a model's 30 s, the mutant of the boundary would wake up and pass."""
    done = verified(bench, "price(10, 20) == 15; import time; time.sleep(25 * (price(18, 20) == 15))", "--json")
    assert "boundary" not in {mutant["kind"] for mutant in done.json()[0]["strength"]["survivors"]}
