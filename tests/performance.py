"""What the harness costs: python -m tests.performance [NAME...]. docs/performance.md has the method and the figures.

Every model is scripted, but that of `llama`. The machine should be otherwise idle.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from functools import partial
from pathlib import Path
from statistics import median

import requests
from playwright.sync_api import sync_playwright

from stagebench import cargo, minitest, read_delivery
from stagebench.cases.case import load_case
from stagebench.cases.marker import CaseMarker
from stagebench.cases.material import encode_tree, read_tree
from stagebench.configuration.files import write_atomically
from stagebench.configuration.suite import Suite
from stagebench.deliveries.formats import file_blocks
from stagebench.records.delivery import Delivery
from stagebench.sandbox.choice import open_sandbox, ready_sandbox
from stagebench.sandbox.engine import connect
from stagebench.sandbox.workspace import ENVIRONMENT
from stagebench.serving.llama import install_llama
from tests.support.provision import back_ends, chromium
from tests.support.scripted import ScriptedServer, text_of
from tests.support.suites import ROOT, Bench, direct_runner, reference_reply, wait_for
from tests.support.synthetic import make_run
from tests.support.weights import write_gguf


def seconds(action):
    started = time.monotonic()
    action()
    return time.monotonic() - started


def typical(action):
    return median(seconds(action) for _ in range(3))


def compared(ours, theirs, times):
    """In turns, so that a machine whose speed drifts is the same machine for both."""
    pairs = [(seconds(ours), seconds(theirs)) for _ in range(times)]
    first, second = map(median, zip(*pairs, strict=True))
    ratios = sorted(a / b for a, b in pairs)
    return f"{first:.1f} s against {second:.1f} s, {median(ratios):.2f}x (from {ratios[0]:.2f} to {ratios[-1]:.2f})"


def fresh_run(bench, *arguments):
    shutil.rmtree(bench.run, ignore_errors=True)
    done = bench.pytest(*arguments)
    assert done.status in (0, 1), done.output
    assert "unmeasured" not in bench.verdicts().values(), done.output


def whole_command(bench, *arguments):
    """`stagebench run`, with its report."""
    shutil.rmtree(bench.run, ignore_errors=True)
    places = f"--models={bench.folder / 'models.toml'}", f"--run-dir={bench.run}", "--sandbox=bwrap"
    done = bench.stagebench("run", *places, *arguments)
    assert done.status == 0, done.output


def overlap(folder, options):
    bench, cases = Bench(folder, shipped=True), ["booking-overlaps", "config-layers"]
    selection = [f"--case={case}" for case in cases]
    heading = {case: (ROOT / "repos" / case / "task.md").read_text().splitlines()[0] for case in cases}
    bench.write("llama-server", f'#!/bin/sh\nexec {sys.executable} {ROOT}/tests/support/scripted_llama.py "$@"\n')
    (folder / "llama-server").chmod(0o755)
    bench.models(
        {n: {"gguf": str(write_gguf(folder / f"{n}.gguf"))} for n in "abc"}, rig={"llama_server": "llama-server"}
    )

    def pace(load, reply):
        for name in "abc":
            replies = {heading[case]: reference_reply(case) for case in cases}
            bench.write(f"{name}.json", json.dumps({"load": load, "reply": reply, "replies": replies}))

    pace(0, 0)
    fresh_run(bench, *selection)
    judging = median(sum(stage["seconds"] for stage in r["attempts"][0]["stages"]) for r in bench.records())
    pace(2, 2 * judging)
    run = partial(fresh_run, bench, *selection, f"--repetitions={options.repetitions}", "-n", "auto")
    whole = median(seconds(run) for _ in range(options.times))
    trials = len(bench.records())
    floor = 3 * 2 + trials * 2 * judging
    yield f"{trials} trials, judging {judging:.2f} s each: {whole:.1f} s against {floor:.1f} s, {whole / floor:.2f}x"


def llama(folder, options):
    """The bare client starts the same server with the same arguments, and sends what the run sent."""
    bench = Bench(folder, shipped=True)
    noting = f'case "$1" in --model) printf "%s\\n" "$@" > {folder}/arguments; esac'
    bench.write("llama-server", f'#!/bin/sh\n{noting}\nexec {install_llama(print)} "$@"\n')
    (folder / "llama-server").chmod(0o755)
    entry = tomllib.loads((ROOT / "models.toml").read_text())["models"]["smoke"]
    cases = [case["id"] for case in bench.stagebench("cases", "--json").json() if case["id"].startswith("function-")]
    bench.models({"smoke": {**entry, "max_tokens": 64, "cases": cases}}, rig={"llama_server": "llama-server"})
    counts = {"ours": [], "bare": []}

    def bare():
        arguments = (folder / "arguments").read_text().splitlines()
        url = f"http://127.0.0.1:{arguments[arguments.index('--port') + 1]}"
        with subprocess.Popen([folder / "llama-server", *arguments], stderr=subprocess.DEVNULL) as server:
            wait_for(lambda: is_healthy(url))
            for attempt in sorted(bench.run.glob("trials/*/*/*/attempt-1")):
                saved = json.loads((attempt / "replies/reply-1.json").read_text())
                messages = [{"role": "user", "content": (attempt / "prompt.txt").read_text()}]
                body = {**saved["sent"], "messages": messages, "stream": True}
                lines = requests.post(f"{url}/v1/chat/completions", json=body, timeout=600).text.splitlines()
                last = json.loads([line for line in lines if line.startswith("data: {")][-1][6:])
                counts["ours"].append((saved["usage"]["prompt_tokens"], saved["usage"]["completion_tokens"]))
                counts["bare"].append((last["usage"]["prompt_tokens"], last["usage"]["completion_tokens"]))
            server.terminate()

    ours = partial(whole_command, bench, f"--repetitions={-(-6 * options.repetitions // len(cases))}")
    took = compared(ours, bare, options.times)
    same = sum(first == second for first, second in zip(*counts.values(), strict=True))
    yield f"{len(bench.records())} trials: {took}; {same} of {len(counts['bare'])} requests had the same token counts"


def is_healthy(url):
    try:
        return requests.get(f"{url}/health", timeout=2).ok
    except requests.ConnectionError:
        return False


RUBY = """ruby -Ilib -Itest -e 'Dir["**/*_test.rb"].each { require "./#{_1}" }'"""
BARE = f"""set -e; cd /case/engine; cargo build --offline; cargo test --offline --test '*'; cp -r /env/* /case
cargo test --offline --test '*'; cd ../web; {RUBY}; cd ../e2e; {RUBY}"""


def six_stages(delivery, judge):
    judge.accept(delivery)
    judge.run("compile", "cargo build --offline", cwd="engine")
    judge.tests("engine_tests", cargo("engine"))
    judge.tests("behaviour", cargo("engine"), hidden=True)
    judge.tests("web_tests", minitest("web"), hidden=True)
    judge.tests("end_to_end", minitest("e2e"), hidden=True)


def judgement(folder, options):
    files = list(read_tree(ROOT / "repos/freight-quotes/reference"))
    case = load_case(CaseMarker(id="freight-quotes", family="existing", files=files), Suite(ROOT))
    reference = case.references["reference"]

    def bare():
        # The toolchains are only in the judge filesystem, so bubblewrap serves as a chroot, with no isolation or limit.
        shutil.rmtree(folder / "case", ignore_errors=True)
        for path, data in {**case.start, **encode_tree(reference)}.items():
            write_atomically(folder / "case" / path, data)
        mounts = ["--bind", open_sandbox("bwrap").filesystem.root, "/", "--bind", folder / "case", "/case"]
        mounts += ["--bind", case.folder / "hidden", "/env", "--tmpfs", "/tmp", "--dev", "/dev", "--proc", "/proc"]
        subprocess.run(
            [shutil.which("bwrap"), *mounts, "sh", "-c", BARE], env=ENVIRONMENT, check=True, capture_output=True
        )

    def judged(runner):
        assert runner.judge(Delivery(reference)).verdict == "passed"

    bare()
    for name in back_ends():
        runner = direct_runner(case, six_stages, ready_sandbox(name, print))
        runner.check_reference(afresh=True)
        storage = f" on {connect().info()['Driver']}" if name == "docker" else ""
        yield f"{name}{storage}: {compared(partial(judged, runner), bare, options.times)}"


INSPECT_TASK = """
import json
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import generate
from inspect_ai.util import sandbox

@scorer(metrics=[accuracy()])
def runs():
    async def score(state, target):
        code = state.output.completion.split("````")[1] + state.metadata["test"]
        done = await sandbox().exec(["python3", "-c", code + f"\\ncheck({state.metadata['entry_point']})"], timeout=30)
        return Score(value="C" if done.success else "I")
    return score

@task
def humaneval():
    rows = map(json.loads, open("problems.jsonl"))
    samples = [Sample(row["prompt"], metadata=row) for row in rows]
    return Task(samples, solver=generate(), scorer=runs(), sandbox="local")
"""


def humaneval(folder, options):
    if not options.humaneval:
        yield "not run: it needs --humaneval, a JSON Lines file whose rows have a `solution`"
        return
    rows = [
        row for row in map(json.loads, options.humaneval.read_text().splitlines()) if row["task_id"] != "HumanEval/39"
    ]
    bench, server = Bench(folder), ScriptedServer()
    bench.write("problems.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    assert bench.stagebench("import", "humaneval", "problems.jsonl", "--into", ".", "--sandbox", "bwrap").status == 0

    def stored(request):
        text = text_of(request)
        return file_blocks({"solution.py": next(row["solution"] for row in rows if row["prompt"].strip() in text)})

    bench.models({"stored": server.add("stored", stored, concurrency=2)})
    ours = partial(whole_command, bench)
    took = seconds(ours)
    yield f"{list(bench.verdicts().values()).count('passed')} of {len(rows)} passed in {took:.1f} s"
    if options.inspect:
        bench.write("task.py", INSPECT_TASK)
        bench.environment |= {"STORED_BASE_URL": server.url, "STORED_API_KEY": "none"}
        command = [options.inspect, "eval", "task.py", "--model", "openai-api/stored/stored", "--display", "plain"]
        accuracy = re.search(r"accuracy +([0-9.]+)", bench.execute(command).output)[1]
        yield f"beside inspect_ai (accuracy {accuracy}): {compared(ours, partial(bench.execute, command), 5)}"


QUICK_CASE = """
@pytest.mark.official
@pytest.mark.case("c{0}", family="quick", turns=["Say yes."], reference=["yes"])
def test_c{0}(delivery, judge):
    judge.accept(delivery)
    judge.check("said", delivery.replies == ["yes"])
"""


def scale(folder, options):
    bench, server = Bench(folder), ScriptedServer()
    bench.write("bench_tests/test_quick.py", "import pytest\n" + "".join(map(QUICK_CASE.format, range(100))))
    bench.models({f"m{n}": server.add(f"m{n}", "yes") for n in range(10)})

    def measured(repetitions):
        bench.run = Path(tempfile.mkdtemp(dir=folder))
        started, process = time.monotonic(), bench.start(f"--repetitions={repetitions}")
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return time.monotonic() - started, usage.ru_maxrss / 1024

    runs = ([measured(repetitions) for _ in range(options.times)] for repetitions in (1, 10))
    small, large = ([median(column) for column in zip(*own, strict=True)] for own in runs)
    yield f"time {small[0]:.1f} s to {large[0]:.1f} s, {large[0] / small[0]:.1f}x"
    yield f"peak memory {small[1]:.0f} MiB to {large[1]:.0f} MiB, {large[1] / small[1]:.1f}x"


def start(folder, options):
    bench = Bench(folder, shipped=True)
    bench.models({f"m{n}": {"base_url": "http://127.0.0.1:1/v1", "model": "m"} for n in range(10)})
    yield f"--help: {typical(lambda: bench.stagebench('--help')):.2f} s"
    yield f"collecting for ten models: {typical(lambda: bench.pytest('--collect-only', '-qq')):.2f} s"


def reader(folder, options):
    shapes = {
        "one file": lambda size: "FILE: a\n````\n" + "let x = 1;\n" * (size // 11) + "````\n",
        "open blocks": lambda size: "FILE: a\n````\n```\n" * (size // 17),
        "unmarked blocks": lambda size: "a\n```py\nx\n```\n" * (size // 14),
    }
    for name, shape in shapes.items():
        small, large = (typical(lambda text=text: read_delivery(text, ["a"])) for text in (shape(10**6), shape(10**7)))
        yield f"{name}: 1 MB {small:.2f} s, 10 MB {large:.2f} s"


def report(folder, options):
    run = make_run(folder, {f"model-{n}": "pp pf ff rp pp " * 100 for n in range(10)})
    prompt, reply = (ROOT / "repos/loan-schedules/task.md").read_text(), reference_reply("config-layers")
    for number, record in enumerate(run.rglob("record.json")):
        for name, text in (
            ("prompt.txt", prompt),
            ("reply.txt", f"{number}\n{reply}"),
            ("logs/tests.log", f"{number} failed"),
        ):
            write_atomically(record.parent / "attempt-1" / name, text)
    built = typical(lambda: Bench(folder, shipped=True).stagebench("report", run))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium()).new_page()
        opened = typical(lambda: page.goto((run / "report.html").as_uri()))
        clicked = seconds(lambda: (page.click("#stages td button"), page.wait_for_selector("#tabs button")))
    size = (run / "report.html").stat().st_size / 1e6
    yield f"10,000 attempts: built in {built:.1f} s, {size:.0f} MB, opens in {opened:.1f} s, a cell in {clicked:.2f} s"


BENCHMARKS = {each.__name__: each for each in (overlap, llama, judgement, humaneval, scale, start, reader, report)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--repetitions", type=int, default=34, help="overlap and llama run six times as many trials")
    parser.add_argument("--times", type=int, default=3, help="how often the long ones are run")
    parser.add_argument("--humaneval", type=Path)
    parser.add_argument("--inspect", help="the inspect program, installed in an environment of its own")
    given = parser.parse_args()
    for benchmark in given.names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as temporary:
            for line in BENCHMARKS[benchmark](Path(temporary), given):
                print(f"{benchmark}: {line}", flush=True)
