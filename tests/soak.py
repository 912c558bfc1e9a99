"""A race on a bad night against the same race on a calm one: python -m tests.soak. docs/running.md has the method.

Every model here is scripted. The seed fixes their answers, the faults, and the reply at which each fault comes.
"""

import argparse
import json
import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from tests.support.managed import managed_model, managed_rig, managed_servers
from tests.support.scripted import Raw, ScriptedServer, delta, error, events, well_behaved
from tests.support.suites import RIGHT, WRONG, Bench, case_in, processes_with, wait_for

SERVED, MANAGED = {"strong": 0.7, "weak": 0.2}, {"close": 0.68, "fair": 0.5}
KINDS = ("kill", "http_500", "worker", "ctrl_c", "refused", "llama_server", "kill_all", "http_500_on_cases")
_SECONDS_TO_STOP = 5
_REPLIES_PAST_A_FAULT = 3
"""The servers hold back any more until a fault that is due has been dealt, so that the race cannot outrun it."""


class Night:
    def __init__(self, folder, cases, seed, longest_outage):
        self.bench, self._seed, self._longest_outage = Bench(folder), seed, longest_outage
        self._draw, self._due = random.Random(seed), []
        self._own, self._servers = ScriptedServer(), {name: ScriptedServer() for name in SERVED}
        self._failing_until, self._cases_failing_until, self._comebacks = Counter(), Counter(), {}
        self.answered, self.asked_again, self.stops, self.dealt = set(), [], [], Counter()
        self.bench.many_cases(cases)
        self.bench.environment["SOAK"] = str(folder)
        entries = {
            name: server.add(name, partial(self._answer, name), partial(self._check, name), retries=1)
            for name, server in self._servers.items()
        }
        for name in MANAGED:
            entries[name] = managed_model(self.bench, self._own, name, partial(self._answer, name), retries=1)
        self.bench.models(entries, rig=managed_rig(self.bench, self._own))

    def close(self):
        self._due.clear()
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        for comeback in self._comebacks.values():
            comeback.join()
        for server in (self._own, *self._servers.values()):
            server.close()

    def run(self, faults=()):
        """Each fault is a number of replies and a kind. Gives the answer of `choose`."""
        self._due = list(faults)
        self._start()
        while self._due:
            wait_for(lambda: len(self.answered) >= self._due[0][0] or self._process.poll() is not None, 600)
            time.sleep(self._draw.uniform(0, 0.1))
            assert self._process.poll() is None, f"it ended with faults still to come:\n{self.said()}"
            self._deal(self._due[0][1])
            self.dealt[self._due.pop(0)[1]] += 1
        assert self._process.wait(3000) == 0, self.said()
        return json.loads((self.bench.folder / "answer.json").read_text())

    def said(self):
        return (self.bench.folder / "said.txt").read_text()

    def _check(self, name, request):
        return error(500, "down") if time.monotonic() < self._failing_until[name] else well_behaved(request)

    def _answer(self, name, request):
        case = case_in(request)
        if (self.bench.run / f"trials/{name}/{case}/official-1/attempt-1/replies/reply-1.json").exists():
            self.asked_again.append((name, case))
        while any(len(self.answered) >= due + _REPLIES_PAST_A_FAULT for due, _ in self._due[:1]):
            time.sleep(0.02)
        if time.monotonic() < max(self._failing_until[name], self._cases_failing_until[name]):
            return error(500, "down")
        self.answered.add((name, case))
        text = RIGHT if random.Random(f"{self._seed} {name} {case}").random() < (SERVED | MANAGED)[name] else WRONG
        if name in SERVED:
            return text
        # As on a real card, a batch takes far longer than a load.
        return Raw(events(delta("stop", content=text) | {"timings": {"prompt_ms": 0, "predicted_ms": 30_000}}))

    def _start(self):
        folder = self.bench.folder
        with (folder / "answer.json").open("w") as answer, (folder / "said.txt").open("a") as said:
            options = "--run-dir", self.bench.run, "--sandbox=bwrap", "--json", "-n2"
            self._process = self.bench.start_stagebench("choose", *options, stdout=answer, stderr=said)

    def _deal(self, kind):
        name = self._draw.choice(sorted(SERVED))
        seconds = self._draw.uniform(1, self._longest_outage)
        if kind in ("kill", "kill_all", "ctrl_c"):
            self._stop(kind)
            self._start()
        elif kind == "worker":
            self._kill(min(wait_for(self._workers)))
        elif kind == "llama_server":
            for pid in managed_servers(self._own):
                self._kill(pid)
        elif kind == "refused":
            self._refuse(name, seconds)
        else:
            (self._failing_until if kind == "http_500" else self._cases_failing_until)[name] = (
                time.monotonic() + seconds
            )

    def _stop(self, kind):
        began, send = time.monotonic(), os.kill if kind == "kill" else os.killpg
        send(self._process.pid, signal.SIGINT if kind == "ctrl_c" else signal.SIGKILL)
        status = self._process.wait(60)
        if kind == "ctrl_c":
            self.stops.append((status, time.monotonic() - began))

    def _workers(self):
        marked = processes_with(f"SOAK={self.bench.folder}")
        return [pid for pid, command in marked.items() if "exec(eval(" in command]

    def _kill(self, pid):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)

    def _refuse(self, name, seconds):
        if name in self._comebacks:
            self._comebacks[name].join()
        # A server that was never reached is not waited for.
        if any(model == name for model, _ in set(self.answered)):
            self._servers[name].close()
            self._comebacks[name] = threading.Timer(seconds, self._servers[name].listen)
            self._comebacks[name].start()


def soak(folder, cases, faults, seed, longest_outage):
    """Gives what went wrong, and a summary."""
    with closing(Night(folder / "calm", cases, seed, longest_outage)) as calm:
        expected = calm.run()
    draw = random.Random(seed)
    kinds = list(islice(cycle(KINDS), faults))
    draw.shuffle(kinds)
    moments = sorted(draw.sample(range(1, len(calm.answered) - _REPLIES_PAST_A_FAULT), faults))
    with closing(Night(folder / "rough", cases, seed, longest_outage)) as rough:
        found = rough.run(zip(moments, kinds, strict=True))

    facts = ("pick", "certified", "certified_margin", "cases", "pass_rate", "unmeasured", "provisional")
    wrong = [f"{fact}: {found[fact]}, not {expected[fact]}" for fact in facts if found[fact] != expected[fact]]
    ours, theirs = rough.bench.verdicts(), calm.bench.verdicts()
    wrong += [f"{key}: {ours.get(key)}, not {verdict}" for key, verdict in theirs.items() if ours.get(key) != verdict]
    wrong += [f"{key} was asked for, though its reply was saved" for key in calm.asked_again + rough.asked_again]
    wrong += [
        f"Ctrl-C gave exit {status} after {seconds:.1f} s"
        for status, seconds in rough.stops
        if status != 130 or seconds > _SECONDS_TO_STOP
    ]
    wrong += ["it printed a traceback"] * ("Traceback" in rough.said())
    summary = [
        f"Faults: {dict(rough.dealt)}; models were paused {rough.said().count(' is paused')} times",
        f"Ctrl-C took {', '.join(f'{seconds:.1f} s' for _, seconds in rough.stops)}",
        f"Pick: {found['pick']}, {'' if found['certified'] else 'not '}certified; {dict(Counter(ours.values()))}",
    ]
    return wrong, "\n".join(summary)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=400)
    parser.add_argument("--faults", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--longest-outage", type=float, default=10, metavar="SECONDS")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder to leave both runs in")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        wrong, summary = soak(folder, options.cases, options.faults, options.seed, options.longest_outage)
    print(summary, *wrong or ["The same answer and verdicts, and no saved reply was asked for again"], sep="\n")
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
