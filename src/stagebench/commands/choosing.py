"""The command that picks a model."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from stagebench.commands import running, sourcing
from stagebench.commands.output import AsJson, BackEnd, ModelNames, ModelsFile, complain, print_json, repeated, say
from stagebench.commands.stopping import INTERRUPTED
from stagebench.configuration.suite import Suite, current_suite, default_models_file, shipped_suite, suite_at
from stagebench.errors import UserError

if TYPE_CHECKING:
    from stagebench.mining.source import SourceOptions

# Of --hours, and at most in minutes.
_MINING, _GENERATING = (0.1, 15), (0.2, 30)
_MINED, _GENERATED = 50, 400


def choose(
    context: typer.Context,
    run_dir: Annotated[Path, typer.Option(metavar="DIR", help="The same folder resumes.")],
    repo: Annotated[Path | None, typer.Option(metavar="PATH", help="First make cases from this repository.")] = None,
    into: Annotated[Path | None, typer.Option(metavar="SUITE", help="For those cases. Default: DIR/suite.")] = None,
    max_cases: sourcing.MaxCases = None,
    margin: Annotated[float, typer.Option(metavar="POINTS", min=1, max=50, help="A gap that does not matter.")] = 10,
    hours: Annotated[float | None, typer.Option(metavar="H", min=0, help="Start no trial after this long.")] = None,
    prefer: Annotated[Literal["quality", "speed", "cost"], typer.Option(help="Within the margin.")] = "quality",
    models: ModelsFile = None,
    model: ModelNames = None,
    family: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this family; repeats.")] = None,
    test: sourcing.TestOption = None,
    setup: sourcing.SetupOption = None,
    image: sourcing.Image = None,
    service: sourcing.Services = None,
    env: sourcing.Variables = None,
    env_file: sourcing.EnvFile = None,
    system_package: sourcing.Packages = None,
    prompt_tokens: sourcing.PromptTokens = sourcing.PROMPT_TOKENS,
    sandbox: BackEnd = "auto",
    yes: running.Yes = False,
    as_json: AsJson = False,
) -> None:
    """Race the models until one is certified, and name it. Other options go to pytest. Exits 0 if there is a pick."""
    from stagebench.choosing.choose import require_comparable, run_race
    from stagebench.configuration.matrix import load_matrix
    from stagebench.records.manifest import RaceManifest
    from stagebench.reporting.results import Results
    from stagebench.reporting.terminal import print_answer
    from stagebench.reporting.view import View
    from stagebench.reporting.writer import write_report
    from stagebench.sandbox.choice import set_up_sandbox
    from stagebench.serving.provision import provision, workers_wanted
    from stagebench.store.layout import MANIFEST
    from stagebench.trials.pytest_run import PytestRequest, run_quietly

    tell, folder, options = (
        complain if as_json else say,
        run_dir.expanduser().absolute(),
        sourcing.source_options(context),
    )
    if math.isnan(margin) or (hours is not None and not hours > 0):
        raise UserError("--margin and --hours take a number above 0")
    if not repo and (into or max_cases or options.test or options.environment):
        raise UserError("--into, --max-cases, --test and the environment's options are for --repo, which is not given")
    suite = Suite((into or folder / running.OWN_SUITE).expanduser().absolute())
    if not (from_repo := repo or running.own_suite(folder)):
        suite = current_suite()
    matrix = load_matrix(models or default_models_file(current_suite(suite)), choosing=True)
    (back_end,) = set_up_sandbox([sandbox], tell, yes=yes)
    names = provision(matrix, model or [], running.consent(yes, tell), tell)
    require_comparable(matrix, names, prefer)
    deadline = time.monotonic() + 3600 * (hours or math.inf)
    if repo:
        for name in names:
            matrix.require_private(name, f"the code of {repo}")
        if not (folder / MANIFEST).exists():
            if context.args:  # pytest would refuse a wrong one only when the cases have been made
                run_quietly(suite_at(suite.root) or shipped_suite(), PytestRequest(), ["--markers", *context.args])
            make_cases(repo, suite, options, back_end, hours, tell, max_cases)

    given = [f"--models={matrix.path}", f"--run-dir={folder}", f"--sandbox={back_end}", *context.args]
    given += [*repeated("--model", names), *repeated("--family", family)]
    given += [running.EVERY_CASE] if from_repo else []
    given += [] if running.schedules_itself(context.args) else ["-n", str(workers_wanted(matrix, names))]
    status, began = 0, time.monotonic()
    try:
        if run_race(suite, RaceManifest(margin=margin, prefer=prefer), deadline, given, tell):
            tell("The time is up. Run the same command again to go on.")
    except KeyboardInterrupt:
        status = INTERRUPTED
        if not (folder / MANIFEST).exists():
            raise typer.Exit(status) from None
    view = View(Results.load([folder]))
    page = write_report(view, folder)[0]
    tell(f"The race took {view.words.duration(time.monotonic() - began)}\n")
    if as_json:
        print_json(view.recommendation or {"pick": None, "certified": False, "margin": margin})
    else:
        print_answer(view, say)
    tell(f"The report: {page}")
    raise typer.Exit(status or (0 if view.recommendation else 1))


def make_cases(
    path: Path,
    suite: Suite,
    options: "SourceOptions",
    back_end: str,
    hours: float | None,
    tell: Callable[[str], None],
    max_cases: int | None = None,
) -> None:
    """What an earlier start left in the suite counts towards the numbers that are wanted."""
    from stagebench.cases.scaffold import create_suite
    from stagebench.generating.generate import Generation
    from stagebench.mining.git import Repository
    from stagebench.mining.mine import Mining
    from stagebench.mining.parallel import TimedWork
    from stagebench.mining.source import Source
    from stagebench.sandbox.choice import ready_sandbox

    def present(*families: str) -> int:
        return sum(len(list((suite.bench_tests / family).glob("test_*.py"))) for family in families)

    def room() -> int:
        return (max_cases or _MINED + _GENERATED) - present("mined", "restore", "repair")

    git, ready = Repository(path), ready_sandbox(back_end, tell)
    sourcing.refuse_inside(path, suite.root)
    if max_cases and room() <= 0:
        return
    with TimedWork(None, tell) as work:
        (source := Source(git, create_suite(suite.root), options, work.say, work.stop)).open(ready)
        work.status = lambda: "running the tests at HEAD"
        source.run_head(traced=True)
    for share, most in (_MINING, _GENERATING) if not work.interrupted else ():
        work = TimedWork(min(60 * share * (hours or math.inf), most), tell)
        source.stop = work.stop
        step = Mining(source, work, ready.name) if (share, most) == _MINING else Generation(source, work, 0)
        with work:
            if isinstance(step, Mining):
                wanted = _MINED - present("mined")
                step.run(git.commits(1000), min(wanted, room() // 2) if max_cases else wanted, with_messages=False)
            else:
                step.run(room() if max_cases else _GENERATED - present("restore", "repair"))
        step.finish()
        if work.interrupted:
            break
    if work.interrupted:
        raise typer.Exit(INTERRUPTED)
