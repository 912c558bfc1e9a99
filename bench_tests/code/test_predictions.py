"""Predict what a snippet prints. The judge takes the answer from running it."""

import pytest

TASK = """\
Work out exactly what `python3 snippet.py` prints, and deliver that, and nothing else, as output.txt. Blank lines, and
white space at the end of a line, are ignored.
"""
COMPARE = (
    """tidy() { sed 's/[[:space:]]*$//' | grep -av '^$'; }; """
    """printed=$(python3 -I snippet.py) && printf '%s\\n' "$printed" | tidy > "$HOME/printed" """
    """&& tidy < output.txt | diff -a "$HOME/printed" -"""
)


def prediction(snippet, output, **mistakes):
    """A case's material. Each mistake is a piece of the output, and the tempting wrong answer in its place."""
    return {
        "files": ["output.txt"],
        "task": TASK,
        "start": {"snippet.py": snippet},
        "reference": {"output.txt": output},
        "alternatives": {"loosely-spaced": {"output.txt": "\n" + output.replace("\n", " \t\n\n")}},
        "mutants": {
            f"prediction--{name.replace('_', '-')}": {"output.txt": output.replace(right, wrong)}
            for name, (right, wrong) in mistakes.items()
        },
    }


SHARED_SHELVES = prediction(
    snippet="""\
top = ["tea"]
shop = {"top": top, "low": ["jam"]}
branch = dict(shop)

branch["top"] += ["rye"]
branch["low"] = branch["low"] + ["oil"]
top = top + ["fig"]
shop["low"].append("ham")
branch["top"][0] = "ale"

print(*top)
print(*shop["top"], "/", *shop["low"])
print(*branch["top"], "/", *branch["low"])
""",
    output="""\
tea rye fig
ale rye / jam ham
ale rye / jam oil
""",
    the_copy_is_deep=("ale rye / jam ham", "tea / jam ham"),
)


@pytest.mark.official
@pytest.mark.case("predict-shared-shelves", family="code", language="python", **SHARED_SHELVES)
def test_shared_shelves(delivery, judge):
    judge.accept(delivery)
    judge.run("prediction", COMPARE)


LATE_TARIFFS = prediction(
    snippet="""\
def tariffs():
    rules = []
    fee = 1
    for rate in (2, 3, 5):
        rules.append(lambda units, fee=fee: units * rate + fee)
        fee += rate
    rate += 1
    return rules


def bill(amount, history=[]):
    history.append(amount)
    return sum(history)


first, second, third = tariffs()
print(first(10), second(10), third(10, 0))
print(bill(first(1)), bill(4, []), bill(third(0)))
""",
    output="""\
61 63 60
7 4 13
""",
    each_rule_keeps_its_rate=("61 63 60\n7 4 13", "21 33 50\n3 4 9"),
    the_default_is_fresh=("4 13", "4 6"),
)


@pytest.mark.official
@pytest.mark.case("predict-late-tariffs", family="code", language="python", **LATE_TARIFFS)
def test_late_tariffs(delivery, judge):
    judge.accept(delivery)
    judge.run("prediction", COMPARE)


CLOSING_GATES = prediction(
    snippet="""\
class Gate:
    def __init__(self, name, absorbs):
        self.name, self.absorbs = name, absorbs

    def __enter__(self):
        print("open", self.name)

    def __exit__(self, kind, error, trace):
        print("shut", self.name, kind.__name__ if kind else "calm")
        return kind is not None and issubclass(kind, self.absorbs)


def cross(load):
    try:
        with Gate("outer", LookupError), Gate("inner", TypeError):
            return 12 // {"cart": 4, "air": 0}[load]
    except ArithmeticError:
        return "stuck"
    else:
        return "turned back"
    finally:
        print("logged", load)


for load in ("cart", "mule", "air"):
    print(cross(load))
""",
    output="""\
open outer
open inner
shut inner calm
shut outer calm
logged cart
3
open outer
open inner
shut inner KeyError
shut outer KeyError
logged mule
turned back
open outer
open inner
shut inner ZeroDivisionError
shut outer ZeroDivisionError
logged air
stuck
""",
    an_absorbed_error_skips_else=("turned back", "None"),
)


@pytest.mark.official
@pytest.mark.case("predict-closing-gates", family="code", language="python", **CLOSING_GATES)
def test_closing_gates(delivery, judge):
    judge.accept(delivery)
    judge.run("prediction", COMPARE)


SPENT_TICKETS = prediction(
    snippet="""\
from itertools import islice, takewhile

tickets = iter(range(1, 16))

print(list(zip(tickets, "ab")))
print(list(takewhile(lambda n: n % 6, tickets)))
print(8 in tickets, next(tickets))
evens = (n for n in tickets if n % 2 == 0)
print(next(tickets), list(islice(evens, 1)))
print(sum(tickets), list(evens))
""",
    output="""\
[(1, 'a'), (2, 'b')]
[4, 5]
True 9
10 [12]
42 []
""",
    zip_takes_no_extra_item=("[4, 5]", "[3, 4, 5]"),
)


@pytest.mark.official
@pytest.mark.case("predict-spent-tickets", family="code", language="python", **SPENT_TICKETS)
def test_spent_tickets(delivery, judge):
    judge.accept(delivery)
    judge.run("prediction", COMPARE)


LAYERED_PARCELS = prediction(
    snippet="""\
class Parcel:
    made = 0
    stamps = []

    def __init__(self):
        self.made += 1
        self.stamps.append(type(self).__name__[0])

    def cost(self):
        return 10


class Insured(Parcel):
    def cost(self):
        return super().cost() + 7


class Express(Parcel):
    stamps = []

    def cost(self):
        return super().cost() * 3


class Valuable(Insured, Express):
    pass


class Rushed(Express, Insured):
    def cost(self):
        return super(Express, self).cost() - 1


parcels = [Insured(), Valuable(), Rushed(), Parcel()]
print(*(parcel.cost() for parcel in parcels))
print(Parcel.made, parcels[-1].made)
print("".join(Parcel.stamps), "".join(Express.stamps))
""",
    output="""\
17 37 16 10
0 1
IP VR
""",
    super_means_the_parent=("17 37 16 10", "17 17 9 10"),
    depth_first_attributes=("IP VR", "IVP R"),
)


@pytest.mark.official
@pytest.mark.case("predict-layered-parcels", family="code", language="python", **LAYERED_PARCELS)
def test_layered_parcels(delivery, judge):
    judge.accept(delivery)
    judge.run("prediction", COMPARE)


RANKED_CREWS = prediction(
    snippet="""\
from itertools import groupby

scores = {"oak": 9, "Elm": 10, "ash": 9, "fir": 2}
scores["yew"] = scores.pop("oak")
scores["Elm"] -= 1
scores.setdefault("fir", 30)
scores.setdefault("oak", 10)

print(*scores)
print(*sorted(scores, key=scores.get, reverse=True))
print(*sorted(scores, key=lambda name: (str(scores[name]), name)))
print(*(f"{score}x{len(list(run))}" for score, run in groupby(scores.values())))
""",
    output="""\
Elm ash fir yew oak
oak Elm ash yew fir
oak fir Elm ash yew
9x2 2x1 9x1 10x1
""",
    reverse_turns_ties_round=("oak Elm ash yew fir", "oak yew ash Elm fir"),
)


@pytest.mark.official
@pytest.mark.case("predict-ranked-crews", family="code", language="python", **RANKED_CREWS)
def test_ranked_crews(delivery, judge):
    judge.accept(delivery)
    judge.run("prediction", COMPARE)


COLD_READINGS = prediction(
    snippet="""\
def describe(tenths):
    whole, rest = divmod(tenths, 10)
    return f"{whole}:{rest} {int(tenths / 10)} {round(tenths / 10)} {tenths % -4}"


for tenths in (25, -25, 35, -7):
    print(describe(tenths))

low, high = -3, 2
print(-high**2, low**2 // high, low < high == 2, low and high or 9)
""",
    output="""\
2:5 2 2 -3
-3:5 -2 -2 -1
3:5 3 4 -1
-1:3 0 -1 -3
-4 4 True 2
""",
    halves_round_up=("2:5 2 2", "2:5 2 3"),
)


@pytest.mark.official
@pytest.mark.case("predict-cold-readings", family="code", language="python", **COLD_READINGS)
def test_cold_readings(delivery, judge):
    judge.accept(delivery)
    judge.run("prediction", COMPARE)


TRIMMED_NAMES = prediction(
    snippet="""\
name = "test_sets.text.txt"

print(name.lstrip("test_"), name.removeprefix("test_").rstrip(".txt"))
print(name.split("t", 2))
print(name.rpartition("-"))
print(name[-3:4:-4], name.find("xt"), name.count("t."))
print("o'neil_2nd mate".title())
""",
    output="""\
.text.txt sets.te
['', 'es', '_sets.text.txt']
('', '', 'test_sets.text.txt')
tet 12 1
O'Neil_2Nd Mate
""",
    strip_removes_a_word=(".text.txt sets.te\n", "sets.text.txt sets.text\n"),
)


@pytest.mark.official
@pytest.mark.case("predict-trimmed-names", family="code", language="python", **TRIMMED_NAMES)
def test_trimmed_names(delivery, judge):
    judge.accept(delivery)
    judge.run("prediction", COMPARE)


MATCHED_ORDERS = prediction(
    snippet="""\
def route(order):
    match order:
        case [first, *rest] if len(rest) > 1:
            return f"batch {first}+{len(rest)}"
        case (item, int(count)):
            return f"{item} x{count + 1}"
        case {"item": item, **extra} if not extra:
            return f"plain {item}"
        case {"item": str()}:
            return "custom"
        case True:
            return "repeat"
        case 0 | 1:
            return "switch"
        case other:
            return type(other).__name__


orders = ["pie", ("a", "b", "c"), ["bun", True], ["bun", 2.0], {"item": 7}, {"item": "tart", "hot": 0}, 1, False, 1.0]
for order in orders:
    print(route(order))
""",
    output="""\
str
batch a+2
bun x2
list
plain 7
custom
switch
switch
switch
""",
    a_string_is_a_sequence=("str\n", "batch p+2\n"),
    one_matches_true=("custom\nswitch", "custom\nrepeat"),
)


@pytest.mark.official
@pytest.mark.case("predict-matched-orders", family="code", language="python", **MATCHED_ORDERS)
def test_matched_orders(delivery, judge):
    judge.accept(delivery)
    judge.run("prediction", COMPARE)


SHIFTING_QUEUE = prediction(
    snippet="""\
jobs = [4, 6, 3, 8, 8, 5, 2]
seen = []
for place, job in enumerate(jobs):
    seen.append(job)
    if job % 2 == 0:
        jobs.remove(job)
    elif place < 2:
        jobs.append(job * 3)
print(seen)
print(jobs)

slot = 0
slot, jobs[slot] = jobs[slot] % 4, slot
print(slot, jobs)
""",
    output="""\
[4, 3, 8, 5, 2]
[6, 3, 8, 5, 9]
2 [6, 3, 0, 5, 9]
""",
    the_index_is_read_first=("2 [6, 3, 0, 5, 9]", "2 [0, 3, 8, 5, 9]"),
)


@pytest.mark.official
@pytest.mark.case("predict-shifting-queue", family="code", language="python", **SHIFTING_QUEUE)
def test_shifting_queue(delivery, judge):
    judge.accept(delivery)
    judge.run("prediction", COMPARE)
