"""A tuning's folder, its budgets, and its two ways of spending them: single calls, and measurements through pytest."""

import ctypes
import json
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from stagebench.configuration.matrix import Matrix
from stagebench.configuration.suite import Suite, pytest_arguments
from stagebench.errors import Refusal
from stagebench.records.reply import Reply, Request
from stagebench.reporting.results import load_run
from stagebench.reporting.tally import Tally
from stagebench.sandbox.protocol import Sandbox
from stagebench.serving.allowance import Allowance, Meter
from stagebench.serving.site import site_of
from stagebench.serving.steward import Orders, Steward
from stagebench.solvers.harness import Outfit
from stagebench.solvers.protocol import Sitting
from stagebench.store.folder import RunFolder
from stagebench.store.journal import Journal
from stagebench.trials.methods import AGENT
from stagebench.trials.run import Trying, connect_site

MEASUREMENTS = "measurements"
_CALL_BUDGET = 16_384
_LONGEST_PROMPT = 40_000
_PR_SET_PDEATHSIG = 1


class Stopped(Exception):
    """The tuning ends without adopting anything."""

    def __init__(self, outcome: str, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome


@dataclass(frozen=True)
class Setting:
    suite: Suite
    matrix: Matrix
    model: str
    improver: str
    sandbox: Sandbox
    repetitions: int
    allowance: Allowance


class Session:
    def __init__(self, folder: RunFolder, setting: Setting, say: Callable[[str], None]) -> None:
        self.folder, self.setting, self.say = folder, setting, say
        self.notes: list[str] = []
        self._identity: dict[str, object] = {}
        self._earlier_seconds, self._started = float(folder.read("seconds.txt") or 0), time.monotonic()

    def note(self, words: str) -> None:
        self.notes.append(words)
        self.say(f"  {words}")

    def spent(self) -> Allowance:
        """Counted from the saved replies, so that it holds across interruptions."""
        usages = [json.loads(path.read_bytes())["usage"] for path in self.folder.path.rglob("replies/*.json")]
        tokens = sum((usage["prompt_tokens"] or 0) + (usage["completion_tokens"] or 0) for usage in usages)
        return Allowance(calls=len(usages), tokens=tokens, seconds=self._keep_time())

    def _keep_time(self) -> float:
        seconds = self._earlier_seconds + time.monotonic() - self._started
        self.folder.write("seconds.txt", f"{seconds:.1f}")
        return round(seconds, 1)

    @contextmanager
    def calls(self, name: str) -> Iterator[Callable[[str], Sitting]]:
        """Sittings with one model, by folder. It is loaded only if a reply is not saved, and let go on exit."""
        matrix, meter = self.setting.matrix, Meter(self.setting.allowance.less(self.spent()))
        model = matrix.models[name]
        with ExitStack() as stack:
            stewards: list[Steward] = []

            def ask(request: Request) -> Reply:
                if not stewards:
                    site = connect_site(matrix, site_of(matrix, name), stack, self.say)
                    orders = Orders({name: name}, {name: site.describe(name)}, _LONGEST_PROMPT)
                    stewards.append(Steward(matrix, {site_of(matrix, name): site}, orders, lambda *_: None, self.say))
                    stack.callback(stewards[0].close)
                self._keep_time()
                return meter.charge(lambda: stewards[0].ask(name, request))

            def sitting(folder: str) -> Sitting:
                journal, level = Journal(self.folder, f"calls/{folder}", ask), model.ladder[0]
                return Sitting(
                    journal, self.setting.sandbox, level, model.seed, _CALL_BUDGET, model.system, model.instruction
                )

            yield sitting

    def measure(self, label: str, outfit: Outfit, cases: Sequence[str]) -> Tally:
        """The agent on these cases, by the one judging path. What was measured before is not measured again."""
        self.say(f"Measuring {label}: {len(cases)} cases, {self.setting.repetitions} time(s) each")
        if not self._is_measured(label, outfit):
            self._run_pytest(label, outfit, cases)
        stored = load_run(self.folder.path / MEASUREMENTS / label)
        identity = {**stored.sheet.models[self.setting.model].identity, "agent": None}
        if (first := self._identity or identity) != identity:
            changed = [key for key in first | identity if first.get(key) != identity.get(key)]
            raise Refusal(f"the model's {', '.join(changed)} changed during this tuning; use another --run-dir")
        self._identity = identity
        tally = Tally(stored.records, {*stored.broken_cases, *stored.sheet.defective})
        for case in stored.broken_cases:
            self.note(f"{case} is left out, because its reference fails")
        if tally.outstanding or not tally.judged:
            faults = [record.last for record in tally.outstanding or tally.unmeasured]
            worst = next((fault for fault in faults if fault.cause != "interrupted"), faults[0])
            outcome = "budget" if worst.cause == "budget" else "incomplete"
            raise Stopped(outcome, f"{len(faults)} trials of {label} are unmeasured: {worst.detail}")
        return tally

    def _is_measured(self, label: str, outfit: Outfit) -> bool:
        if self.folder.read(f"{MEASUREMENTS}/{label}/report.json") is None:
            return False
        stored = load_run(self.folder.path / MEASUREMENTS / label)
        same = Outfit(**stored.sheet.models[self.setting.model].identity["agent"]) == outfit
        return same and not Tally(stored.records).unmeasured

    def _run_pytest(self, label: str, outfit: Outfit, cases: Sequence[str]) -> None:
        setting, run = self.setting, self.folder.path / MEASUREMENTS / label
        trying = Trying(outfit=outfit, allowance=setting.allowance.less(self.spent()))
        self.folder.write(f"{MEASUREMENTS}/{label}.json", trying.model_dump_json())
        arguments = [
            str(setting.suite.bench_tests),
            *pytest_arguments(setting.suite),
            "-m",
            "probe",
            f"--probe={AGENT}",
        ]
        arguments += [f"--models={setting.matrix.path}", f"--model={setting.model}", f"--run-dir={run}"]
        arguments += [f"--sandbox={setting.sandbox.name}", f"--repetitions={setting.repetitions}", "--tb=no"]
        arguments += [f"--stagebench-trying={run}.json", *(f"--case={case}" for case in cases)]
        status, output = self._follow([sys.executable, "-m", "pytest", *arguments])
        if status not in (0, 1, 2) or not (run / "report.json").exists():
            raise Refusal(output.strip().removeprefix("ERROR: ")[-1500:])

    def _follow(self, command: list[str]) -> tuple[int, str]:
        def die_with_us() -> None:
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

        lines = []
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, text=True, errors="replace", preexec_fn=die_with_us, **streams) as process:  # type: ignore[call-overload]
            try:
                for line in process.stdout:
                    lines.append(line)
                    if line.startswith("["):
                        self.say(f"  {line.rstrip()}")
                        self._keep_time()
            except BaseException:
                process.terminate()
                raise
        text = "".join(lines)
        return process.returncode, text[max(text.find("ERROR: "), 0) :]

    def judge_reply(self, suite: Suite, case: str, reply: Path) -> bool | None:
        """Whether it passed, or None if that could not be measured."""
        command = [
            sys.executable,
            "-m",
            "stagebench",
            "judge",
            case,
            str(reply),
            f"--sandbox={self.setting.sandbox.name}",
        ]
        status = subprocess.run(command, cwd=suite.root, capture_output=True, check=False).returncode
        return status == 0 if status in (0, 1) else None
