"""Throw-away suites, driven as a user would drive them."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from stagebench.cases.case import load_case
from stagebench.cases.marker import CaseMarker
from stagebench.cases.material import read_tree
from stagebench.configuration.suite import Suite
from stagebench.deliveries.formats import file_blocks
from stagebench.errors import UserError
from stagebench.judging.case_test import CaseTest
from stagebench.judging.outline import learn_stages
from stagebench.records.delivery import Delivery
from stagebench.trials.answers import case_runner

ROOT = Path(__file__).parents[2]
RIGHT = file_blocks({"double.sh": "echo $(($1 * 2))\n"})
WRONG = file_blocks({"double.sh": "echo 4\n"})

TINY_CASE = """
@pytest.mark.official
@pytest.mark.case(
    {id!r}, files=["double.sh"], task={task!r}, reference={{"double.sh": {reference!r}}},
    mutants={{"others--only-two": {{"double.sh": "echo 4"}}}}, **{marker!r}
)
def test_{name}(delivery, judge):
    judge.accept(delivery)
    judge.run("two", 'test "$(sh double.sh 2)" = 4')
    judge.run("others", 'test "$(sh double.sh {probe})" = {doubled} || {{ echo "that is not {doubled}"; exit 1; }}')
"""

MANY_CASES = """import pytest
@pytest.mark.official
@pytest.mark.parametrize("number", [
    pytest.param(n, marks=pytest.mark.case(
        f"c{{n}}", family="team", files=["double.sh"], task=f"Case c{{n}}: double it",
        reference={{"double.sh": "echo $(($1 * 2))"}}
    )) for n in range({count})
])
def test_double(delivery, judge, number):
    judge.accept(delivery)
    judge.run("doubles", 'test "$(sh double.sh 21)" = 42')
"""


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(key)} = {toml(inner)}" for key, inner in value.items()) + " }"
    return "[" + ", ".join(map(toml, value)) + "]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)


def case_in(request):
    """The id of the tiny case that a request is for."""
    return re.search(r"Case (\S+):", request["messages"][-1]["content"])[1]


def reference_reply(case, mutant=None):
    folder = ROOT / "repos" / case
    tree = {**read_tree(folder / "reference"), **(read_tree(folder / "mutants" / mutant) if mutant else {})}
    return file_blocks({path: content.decode() for path, content in tree.items()})


def direct_runner(case, body, sandbox):
    """For tests of the judge itself: this stands in for pytest, and calls the body."""

    def run(round):
        try:
            round.source = round.source if isinstance(round.source, Delivery) else round.source(None)
            with round.judge as judge:
                body(delivery=round.source, judge=judge)
        except BaseException as error:
            round.keep(error, in_body=True)

    learn_stages(test := CaseTest(case, body, Path("/nowhere")), run)
    if test.malformed:
        raise UserError(test.malformed)
    return case_runner(test, sandbox, run)


def runner(sandbox, body, **marker):
    case = load_case(CaseMarker(id="inline", family="tests", task="A task.", **marker), Suite(Path("/nowhere")))
    return direct_runner(case, body, sandbox)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def processes_with(variable):
    """Every live process whose environment or command line holds this text."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            command = (folder / "cmdline").read_bytes()
            if command and variable.encode() in command + (folder / "environ").read_bytes():
                found[int(folder.name)] = command.replace(b"\0", b" ").decode(errors="replace")
        except OSError:
            continue
    return found


def _hear_ctrl_c():
    """A shell starts its background jobs deaf to it, and they pass that on."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@dataclass
class Done:
    status: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr

    def json(self):
        return json.loads(self.stdout)


class Bench:
    """A suite in a temporary folder, or the shipped one with its models and its run there."""

    def __init__(self, folder, shipped=False):
        self.folder, self.run = folder, folder / "run"
        self.cwd = ROOT if shipped else folder
        self.environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
        if not shipped:
            self.write("conftest.py", 'pytest_plugins = ["stagebench.fixtures"]\n')
            (folder / "bench_tests").mkdir(exist_ok=True)

    def write(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)

    def cases(self, *ids, file="test_tiny.py", reference="echo $(($1 * 2))\n", probe=21, task="double it", **marker):
        marker = {"family": "team", **marker}
        values = {"reference": reference, "marker": marker, "probe": probe, "doubled": 2 * probe}
        bodies = [TINY_CASE.format(id=id, name=id.replace("-", "_"), task=f"Case {id}: {task}", **values) for id in ids]
        self.write(f"bench_tests/{file}", "import pytest\n" + "\n".join(bodies))

    def many_cases(self, count):
        self.write("bench_tests/test_many.py", MANY_CASES.format(count=count))

    def models(self, entries, **sections):
        lines = [f"{name} = {toml(section)}" for name, section in sections.items()]
        lines += ["[models]", *(f"{json.dumps(name, ensure_ascii=False)} = {toml(e)}" for name, e in entries.items())]
        self.write("models.toml", "\n".join(lines) + "\n")

    def command(self, *arguments, mark="official"):
        options = [f"--models={self.folder / 'models.toml'}", f"--run-dir={self.run}", "--sandbox=bwrap"]
        return [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-m", mark, *options, *map(str, arguments)]

    def start(self, *arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(
            self.command(*arguments), cwd=self.cwd, env=self.environment, preexec_fn=_hear_ctrl_c, **quiet
        )

    def start_stagebench(self, *arguments, stdout, stderr=subprocess.STDOUT):
        """In a process group of its own, as a terminal has it."""
        words = [sys.executable, "-m", "stagebench", *map(str, arguments)]
        options = {"cwd": self.cwd, "env": self.environment, "stdout": stdout, "stderr": stderr, "text": True}
        return subprocess.Popen(words, preexec_fn=_hear_ctrl_c, start_new_session=True, **options)

    def execute(self, command):
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.cwd,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=3000,
            input="",
        )
        return Done(done.returncode, done.stdout, done.stderr)

    def pytest(self, *arguments, mark="official"):
        return self.execute(self.command(*arguments, mark=mark))

    def stagebench(self, *arguments):
        return self.execute([sys.executable, "-m", "stagebench", *arguments])

    def report(self):
        return json.loads((self.run / "report.json").read_text())

    def records(self, **wanted):
        records = [test["metadata"]["stagebench"] for test in self.report()["tests"]]
        return [record for record in records if wanted.items() <= record.items()]

    def attempt(self, **wanted):
        (record,) = self.records(**wanted)
        return record["attempts"][-1]

    def verdicts(self):
        return {(r["model"], r["case"], r["repetition"]): r["verdict"] for r in self.records()}

    def rows(self, table=0):
        """The standings of the run, as `stagebench report` writes them."""
        assert self.stagebench("report", self.run).status == 0
        return {
            row["model"]: row for row in json.loads((self.run / "results.json").read_text())["tables"][table]["rows"]
        }

    def manifest(self):
        return json.loads((self.run / "run.json").read_text())


def blame(attempt):
    return attempt["verdict"], attempt["failure_class"], attempt["cause"]
