"""Commands that set a machine up and run the benchmark on it."""

import argparse
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from stagebench.commands import stopping
from stagebench.commands.output import BackEnd, ModelNames, ModelsFile, repeated, say
from stagebench.configuration.suite import Suite, current_suite, default_models_file, suite_at
from stagebench.errors import UserError

Yes = Annotated[
    bool, typer.Option("--yes", help="Download large models, and install a missing system package, without asking.")
]
_NOT_ALL_MEASURED = 1
OWN_SUITE = "suite"
# An entry's `cases` cannot list those that were just made from a repository.
EVERY_CASE = "--stagebench-every-case"


def run(
    context: typer.Context,
    models: ModelsFile = None,
    model: ModelNames = None,
    run_dir: Annotated[Path | None, typer.Option(metavar="DIR", help="The same folder resumes.")] = None,
    sandbox: BackEnd = "auto",
    yes: Yes = False,
) -> None:
    """Set up, run the official suite and write the report. Other options go to pytest. Exits 0 if all was measured."""
    from stagebench.configuration.matrix import load_matrix
    from stagebench.reporting.results import Results
    from stagebench.reporting.terminal import print_answer
    from stagebench.reporting.view import View
    from stagebench.reporting.writer import write_report
    from stagebench.sandbox.choice import set_up_sandbox
    from stagebench.serving.provision import provision, workers_wanted
    from stagebench.trials.pytest_run import PytestRequest, run_pytest

    suite = (own := run_dir and own_suite(run_dir)) or current_suite()
    matrix = load_matrix(models or default_models_file(current_suite(suite)))
    (back_end,) = set_up_sandbox([sandbox], say, yes=yes)  # first, since it may ask for root
    names = provision(matrix, model or [], consent(yes, say), say)
    folder = (run_dir or suite.new_run_folder(Path.cwd())).expanduser().absolute()

    given = list(context.args)
    arguments = [
        "-m",
        "official",
        "-qq",
        "-rN",
        "--tb=no",
        f"--models={matrix.path}",
        f"--run-dir={folder}",
    ]
    arguments += [*repeated("--model", names), f"--sandbox={back_end}", *[EVERY_CASE] * bool(own)]
    if not schedules_itself(given):
        arguments += ["-n", str(workers_wanted(matrix, names))]
    if not any(Path(word.partition("::")[0]).absolute().is_relative_to(suite.bench_tests) for word in given):
        arguments.append(str(suite.bench_tests))
    if run_dir is None:
        stopping.advise(f"To go on, run the same command with --run-dir {shlex.quote(str(folder))}")
    request = PytestRequest(summary=False, inherits_selection=True)
    status = run_pytest(suite, request, [*arguments, *given])
    if request.errors:  # from collection, which --tb=no hides
        raise UserError("\n".join(dict.fromkeys(request.errors)))
    if status not in (0, 1, 2) or not (folder / "report.json").exists():
        raise typer.Exit(status)
    results = Results.load([folder])
    page = write_report(view := View(results), folder)[0]
    say("")
    print_answer(view, say)
    say(f"The report: {page}")
    unmeasured = [r for r in results.runs[0].records if not (r.judged or r.skipped or r.case in results.defective)]
    raise typer.Exit(status if status == 2 else _NOT_ALL_MEASURED if unmeasured else 0)


def own_suite(run: Path) -> Suite | None:
    """The one that `choose --repo` made in the folder of a run that has begun."""
    from stagebench.store.layout import MANIFEST

    folder = run.expanduser().absolute()
    return suite_at(folder / OWN_SUITE) if (folder / MANIFEST).exists() else None


def schedules_itself(arguments: list[str]) -> bool:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("-n", "--numprocesses", "--tx", "--dist", dest="given", nargs="?", const="")
    return parser.parse_known_args(arguments)[0].given is not None or "--pdb" in arguments


def consent(yes: bool, say: Callable[[str], None]) -> Callable[[str], bool]:
    def ask(question: str) -> bool:
        if yes or not sys.stdin.isatty():
            say(f"{question} {'Yes.' if yes else 'There is no terminal to ask at, so no; --yes allows it.'}")
            return yes
        return typer.confirm(question, err=True)

    return ask


def setup(
    models: ModelsFile = None,
    model: ModelNames = None,
    sandbox: Annotated[list[str] | None, typer.Option(metavar="NAME", help="As for run; repeats.")] = None,
    yes: Yes = False,
) -> None:
    """Install what is missing: the judge filesystem, llama-server, the models and their cases' environments."""
    from stagebench.cases.case import named_environment
    from stagebench.configuration.matrix import load_matrix
    from stagebench.sandbox.choice import ready_sandbox, set_up_sandbox
    from stagebench.sandbox.layers import with_environment
    from stagebench.serving.provision import provision

    suite = current_suite()
    matrix = load_matrix(models or default_models_file(suite))
    sandboxes = [ready_sandbox(name, say) for name in set_up_sandbox(sandbox or ["auto"], say, yes=yes)]
    names = provision(matrix, model or [], consent(yes, say), say)
    for name in _environments(suite, [matrix.models[name].cases for name in names]):
        say(f"Preparing the environment {name}")
        with_environment(sandboxes[0], *named_environment(suite, name))  # the back ends share what is built
    say(f"Ready: {', '.join(names)}, judged in {' or '.join(ready.name for ready in sandboxes)}")


def _environments(suite: Suite, selections: list[list[str] | None]) -> list[str]:
    """Those that the selected cases name. A model with no selection runs every case."""
    from stagebench.trials.jobs import CaseListing, Job
    from stagebench.trials.pytest_run import run_job

    def selected(case: CaseListing) -> bool:
        return any(ids is None or case.id in ids or Path(case.path).name in ids for ids in selections)

    cases = run_job(suite, Job(name="describe"), CaseListing) if suite.environments.is_dir() else []
    return sorted({case.environment for case in cases if case.environment and not case.defective and selected(case)})


def doctor(models: ModelsFile = None, model: ModelNames = None, sandbox: BackEnd = "auto") -> None:
    """Say what this machine can run, and what is missing. Installs nothing. Exits 1 if something needs mending."""
    from stagebench.commands.diagnosis import diagnose

    findings = list(diagnose(models or default_models_file(current_suite()), model or [], sandbox))
    for state, words in findings:
        say(f"{state:8}{words}")
    raise typer.Exit(1 if any(state == "fault" for state, _ in findings) else 0)
