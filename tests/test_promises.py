"""What a release promises: its public names keep working, and what it stored keeps opening.

Lines are only ever added to data/public-surface.txt. A file in data/stored is never changed; a new format adds one.
"""

import inspect
import json
from importlib import import_module
from pathlib import Path

import pytest
import typer

import stagebench
from stagebench.cases.episode import Machine
from stagebench.cases.marker import CaseMarker, Limits
from stagebench.commands.command_line import app
from stagebench.configuration.environment import Environment
from stagebench.configuration.gate import Floor, GateSettings
from stagebench.configuration.matrix import Model, Price, Rig
from stagebench.configuration.solving import Agent, Choose, Team
from stagebench.fixtures.options import pytest_addoption
from stagebench.judging.judge import Judge

DATA = Path(__file__).with_name("data")


def parameters(name, function):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name != "self":
            where = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {place}"
            yield f"{name}({parameter.name}{'' if parameter.default is parameter.empty else '='}){where}"


def surface():
    for name in dir(stagebench):
        thing = getattr(stagebench, name)
        yield from parameters(name, thing) if inspect.isfunction(thing) else [name]
    for owner in (Judge, stagebench.Episode, Machine):
        for name, method in inspect.getmembers(owner, inspect.isfunction):
            if not name.startswith("_") and name not in ("start", "end_stage"):
                yield from parameters(f"{owner.__name__}.{name}", method)
    yield from (f"CaseLimits.{name}" for name in Limits.model_fields)
    yield from (
        f"fixture {name}"
        for name in ("delivery", "judge", "model_server")
        if hasattr(import_module(f"stagebench.fixtures.{name.removeprefix('model_')}"), name)
    )
    for settings in (CaseMarker, Model, Rig, Price, Agent, Team, Choose, Environment, GateSettings, Floor):
        yield from (f"{settings.__name__}.{name}" for name in settings.model_fields)
    for name, command in typer.main.get_command(app).commands.items():
        yield f"stagebench {name}"
        yield from (f"stagebench {name} {o}" for p in command.params for o in p.opts if o.startswith("-"))
    parser = pytest.Parser(_ispytest=True)
    pytest_addoption(parser)
    options = (option.names()[0] for option in parser.getgroup("stagebench").options)
    yield from (f"pytest {name}" for name in options if not name.startswith("--stagebench-"))


def test_the_public_surface_is_the_listed_one():
    listed, found = set((DATA / "public-surface.txt").read_text().splitlines()), set(surface())
    assert (listed - found, found - listed) == (set(), set()), "the first is a break; add the second to the list"


@pytest.mark.parametrize("stored", sorted(DATA.glob("stored/*.json")), ids=lambda path: path.stem)
def test_a_stored_suite_and_its_run_open_whole(bench, stored):
    """The models in it were scripted, and their server is gone."""
    for path, text in json.loads(stored.read_text()).items():
        bench.write(path, text)
    verdicts = bench.verdicts()
    assert sorted(verdicts.values()) == ["failed"] * 3 + ["passed"] * 3
    assert list(bench.rows()) == ["scripted-right", "scripted-wrong"]
    assert bench.stagebench("gate", "run", "--settings", "gate.toml").status == 0
    assert bench.stagebench("gate", "run/report.json", "--min-pass-rate", "0.6").status == 1
    assert bench.stagebench("verify", "--sandbox", "bwrap").status == 0
    assert bench.stagebench("rejudge", "run", "--sandbox", "bwrap", "--json").json() == {
        "changes": [],
        "not_rejudged": {},
    }
    done = bench.pytest()
    assert ("Resuming" in done.stdout, bench.verdicts()) == (True, verdicts), done.output
