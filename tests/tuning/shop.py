"""A suite of cases from one tiny repository, and a scripted model that is both its agent and its tuner."""

import json
import re

from stagebench.deliveries.formats import file_blocks
from tests.support.agents import running
from tests.support.scripted import text_of

FACT = "Rates live in rates.py"
CASE = """
@pytest.mark.official
@pytest.mark.case(
    "rate-{n}", family="shop", files=["rates.py"], position={n}, task="Ticket {n}: a rate is wrong.", start=START,
    hidden={{"test_rate.py": "import rates  # hidden-canary\\ndef test_it():\\n    assert rates.RATE == {n}\\n"}},
    reference={{"rates.py": "RATE = {n}  # reference-canary\\n"}},
)
def test_rate_{n}(delivery, judge):
    judge.accept(delivery)
    judge.tests("tests", python_functions(), hidden=True)
"""
START = {
    "rates.py": "RATE = 0\n\ndef taxed(cents):\n    return cents * 121 // 100\n",
    "main.py": "from rates import taxed\n\ndef main():\n    print(taxed(100))\n",
    "tests/test_taxed.py": "from rates import taxed\n\ndef test_taxed():\n    assert taxed(100) == 121\n",
}
PROBES = [
    {
        "report": "Tax is too low.",
        "file": "rates.py",
        "correct_code": "121",
        "faulty_code": "112",
        "expected": ["taxed(100) is 121."],
    },
    {"report": "Totals are huge.", "file": "rates.py", "correct_code": "// 100", "faulty_code": "// 10"},
    {"report": "The wrong sum is shown.", "file": "main.py", "correct_code": "taxed(100)", "faulty_code": "taxed(10)"},
]


def stock(bench, count=14):
    cases = "".join(CASE.format(n=n) for n in range(1, count + 1))
    bench.write(
        "bench_tests/test_shop.py",
        f"import pytest\nfrom stagebench import python_functions\nSTART = {START!r}\n{cases}",
    )
    return bench


def model(solves, changes=(), edits=({"action": "add", "text": FACT},), probes=PROBES):
    """An agent that solves ticket n if solves(n, its prompt); and the tuner's calls, answered."""

    def script(request):
        text = text_of(request)
        if request.get("tools"):
            ticket = int(re.search(r"Ticket (\d+)", text)[1])
            return running(*[f"echo RATE = {ticket} > rates.py"] * bool(solves(ticket, text)))(request)
        answers = {
            "bug-fix probes": {"probes": probes},
            "Diagnose the attempt": {"grade": "missing", "reason": "It looked elsewhere.", "edits": edits},
            "Consolidate the proposed": {"edits": edits},
            "separate changes": {"changes": changes(text) if callable(changes) else changes},
        }
        answer = next((answer for words, answer in answers.items() if words in text), None)
        return json.dumps(answer) if answer else file_blocks({"rates.py": START["rates.py"]}) * ("too low" in text)

    return script


def tune(bench, kind, *options, status=0):
    """The decision, with what was printed under "said"."""
    done = bench.stagebench(*words_of(bench, kind), *options)
    assert done.status == status, done.output
    return {**json.loads((bench.run / "decision.json").read_text()), "said": done.stdout}


def words_of(bench, kind):
    return ["tune", kind, "--model=m", f"--run-dir={bench.run}", "--sandbox=bwrap", "--repetitions=1"]


def conditions(decision, figure):
    return {condition["name"]: condition[figure] for condition in decision["conditions"]}


def tuner_saw(server):
    return "\n".join(text_of(request) for request in server.asked() if not request.get("tools"))


def change(new, case="rate-1", **fields):
    return {"answers": "failure", "case": case, "reason": "It gave up.", "path": "RULES.md", "new": new, **fields}
