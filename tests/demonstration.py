"""Makes the README's picture: python -m tests.demonstration. The models are scripts, and the report says so."""

import random
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.provision import chromium
from tests.support.scripted import EFFORT, LEVELS, Say, ScriptedServer, text_of
from tests.support.suites import ROOT, Bench, reference_reply

NOTE = "Scripted for a demonstration. No real model made these results."
SKILL = {"scripted-strong": 0.8, "scripted-untidy": 0.4, "scripted-weak": 0.03}


def scripted(name, tasks):
    def reply(request):
        case = next(case for case, task in tasks.items() if task in text_of(request))
        draw, effort = random.Random(f"{name} {case} {request['seed']}"), EFFORT[request["reasoning_effort"]]
        mutant = draw.choice(sorted(path.name for path in (ROOT / "repos" / case / "mutants").iterdir()))
        text = reference_reply(case, None if draw.random() < SKILL[name] else mutant)
        if "untidy" in name and draw.random() < 0.4:
            text = text.removesuffix("````\n")
        return Say(text, reasoning="Thinking. " * 100 * effort, seconds=0.05 * effort)

    return reply


def main(folder):
    bench, server = Bench(folder, shipped=True), ScriptedServer()
    cases = [case for case in bench.stagebench("cases", "--json").json() if case["series"] == "small"]
    tasks = {case["id"]: Path(case["path"], "task.md").read_text().strip() for case in cases}
    bench.models({name: server.add(name, scripted(name, tasks), levels=LEVELS, note=NOTE) for name in SKILL})
    bench.pytest("--family", "realistic/small", "-n", "2")
    bench.rows()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium()).new_page(viewport={"width": 1280, "height": 860})
        page.goto((bench.run / "report.html").as_uri())
        page.screenshot(path=ROOT / "docs/report.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
