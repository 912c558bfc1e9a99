"""The command that tunes guidance or a harness."""

from pathlib import Path
from typing import Annotated

import typer

from stagebench.commands import running, sourcing, stopping
from stagebench.commands.output import BackEnd, CaseIds, ModelsFile, repeated
from stagebench.configuration.suite import Suite, current_suite, default_models_file
from stagebench.errors import UserError, suggest

_KINDS = ("guidance", "harness")


def tune(
    context: typer.Context,
    kind: Annotated[str, typer.Argument(metavar="|".join(_KINDS))],
    model: Annotated[str, typer.Option(metavar="NAME", help="The entry whose agent is tuned.")],
    run_dir: Annotated[Path, typer.Option(metavar="DIR", help="The same folder resumes.")],
    repo: Annotated[Path | None, typer.Option(metavar="PATH", help="First make cases from this repository.")] = None,
    into: Annotated[Path | None, typer.Option(metavar="SUITE", help="For those cases. Default: DIR/suite.")] = None,
    max_cases: sourcing.MaxCases = None,
    hours: Annotated[float | None, typer.Option(metavar="H", min=0, help="Start no trial after this long.")] = None,
    against: Annotated[str | None, typer.Option(metavar="NAME", help="Also takes the held-out cases, untuned.")] = None,
    models: ModelsFile = None,
    case: CaseIds = None,
    family: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this family; repeats.")] = None,
    improver: Annotated[str | None, typer.Option(metavar="NAME", help="Proposes changes to a harness.")] = None,
    cycles: Annotated[int, typer.Option(min=1, help="Of improving a harness, each from the last one's best.")] = 1,
    rounds: Annotated[int, typer.Option(min=1, max=5, help="Of refining guidance.")] = 5,
    probes: Annotated[int, typer.Option(min=1, max=50, help="In each round.")] = 10,
    plant: Annotated[str | None, typer.Option(metavar="COMMAND", help="Plant probes, and run these tests.")] = None,
    repetitions: Annotated[int, typer.Option(min=1)] = 2,
    lock: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Keep lines that hold this; repeats.")] = None,
    cut_cost: Annotated[bool, typer.Option("--cut-cost", help="Look for a saving, even at the ceiling.")] = False,
    max_calls: Annotated[int | None, typer.Option(min=1)] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1)] = None,
    max_seconds: Annotated[float | None, typer.Option(min=1)] = None,
    seed: Annotated[int, typer.Option(help="Splits cases that have no order in time.")] = 0,
    apply: Annotated[bool, typer.Option("--apply", help="Write what is adopted over your own files.")] = False,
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
) -> None:
    """Tune, and write DIR/decision.json. Exits 0 once it has decided either way, and 1 if it must be resumed."""
    from stagebench.commands.tuning_steps import CaseOrigin, TuneCommand
    from stagebench.configuration.matrix import load_matrix
    from stagebench.serving.allowance import Allowance
    from stagebench.tuning.plan import Choices
    from stagebench.tuning.tune import INTERRUPTED

    options = sourcing.source_options(context)
    if kind not in _KINDS:
        raise UserError(f'"{kind}" cannot be tuned; {suggest(kind, _KINDS)}')
    if kind == "guidance" and (improver or cycles != 1):
        raise UserError("--improver and --cycles are for a harness. A model tunes its own guidance, in --rounds")
    if kind == "harness" and (plant or probes != 10):
        raise UserError("--plant and --probes are for guidance")
    if any(limit is not None and not limit > 0 for limit in (hours, max_seconds)):
        raise UserError("--hours and --max-seconds take a number above 0")
    if not repo and (into or max_cases or options.test or options.environment):
        raise UserError("--into, --max-cases, --test and the environment's options are for --repo, which is not given")
    if against == model:
        raise UserError(f"--against names another entry; {model}, untuned, is always measured")
    choices = Choices(kind, model, improver, rounds, plant, repetitions, lock, cut_cost, cycles, probes, seed)
    origin = CaseOrigin([*repeated("--case", case), *repeated("--family", family)], repo, into, max_cases, options)
    suite = current_suite(Suite(into.expanduser().absolute()) if into else None)
    matrix = load_matrix(models or default_models_file(suite))
    command = TuneCommand(matrix, choices, origin, run_dir, against, apply=apply)
    decision = command.run(sandbox, Allowance(calls=max_calls, tokens=max_tokens, seconds=max_seconds), hours, yes=yes)
    raise typer.Exit(stopping.INTERRUPTED if decision.unfinished == INTERRUPTED else 1 if decision.unfinished else 0)
