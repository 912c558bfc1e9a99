"""Commands that bring cases in from elsewhere."""

import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stagebench.commands.output import BackEnd, RunPath, say
from stagebench.commands.stopping import INTERRUPTED
from stagebench.configuration.suite import suite_at
from stagebench.errors import UserError, suggest

if TYPE_CHECKING:
    from stagebench.mining.parallel import TimedWork
    from stagebench.mining.quota import Quota
    from stagebench.mining.source import SourceOptions

RepositoryPath = Annotated[Path, typer.Argument(metavar="REPO")]
Into = Annotated[Path, typer.Option(metavar="SUITE", help="Made if it is not there.")]
TestOption = Annotated[str | None, typer.Option(metavar="COMMAND", help="What runs its tests. Default: detected.")]
SetupOption = Annotated[str | None, typer.Option(metavar="COMMAND", help="Installs dependencies. Default: detected.")]
Image = Annotated[str | None, typer.Option(metavar="NAME", help="Your own Docker image, to judge in.")]
Services = Annotated[list[str] | None, typer.Option(metavar="postgres|redis|mysql", help="Started for tests; repeats.")]
Variables = Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Set for the tests; repeats.")]
EnvFile = Annotated[Path | None, typer.Option(metavar="FILE", help="More variables. They are never stored or shown.")]
Packages = Annotated[list[str] | None, typer.Option(metavar="NAME", help="A Debian package to add; repeats.")]
Minutes = Annotated[float | None, typer.Option(min=0.01, help="Stop after this long, keeping what is verified.")]
MaxCases = Annotated[int | None, typer.Option(min=1, help="Make no more, counting those in SUITE.")]
PromptTokens = Annotated[int, typer.Option(min=1, help="The most that one prompt may hold.")]
PROMPT_TOKENS = 24_000
_SETS = ("humaneval", "mbpp", "polyglot", "swebench")


def source_options(context: typer.Context) -> "SourceOptions":
    """From the options that every command which reads a repository has."""
    from stagebench.configuration.environment import Environment
    from stagebench.configuration.validation import parse
    from stagebench.mining.source import SourceOptions

    given = context.params
    if wrong := [word for word in given["env"] or [] if not word.partition("=")[0].isidentifier() or "=" not in word]:
        raise UserError(f'--env takes NAME=VALUE, not "{wrong[0]}"')
    settings = {
        "setup": given["setup"],
        "image": given["image"],
        "env": dict(word.split("=", 1) for word in given["env"] or []),
        "env_file": given["env_file"] and str(Path(given["env_file"]).expanduser().absolute()),
        "services": sorted(set(given["service"] or [])),
        "system_packages": sorted(set(given["system_package"] or [])),
    }
    settings = {key: value for key, value in settings.items() if value}
    environment = parse(Environment, settings, "the options:") if settings else None
    return SourceOptions(given["test"], environment, given["prompt_tokens"])


def refuse_inside(repository: Path, into: Path) -> None:
    """Unless its user has made a suite there."""
    folder = into.expanduser().resolve()
    if folder.is_relative_to(repository.expanduser().resolve()) and not suite_at(folder):
        raise UserError(
            f"{into} is inside the repository, which stagebench never changes unasked; choose a folder outside it. "
            f"To keep the suite there, first run: stagebench init {shlex.quote(str(into))}"
        )


def leave(work: "TimedWork", quota: "Quota", *, has_cases: bool) -> typer.Exit:
    if work.interrupted:
        return typer.Exit(INTERRUPTED)
    quota.end()
    if work.out_of_time:
        work.say("The time is up. Run the same command again to add more cases.")
    return typer.Exit(0 if has_cases or quota.made else 1)


def mine(
    context: typer.Context,
    repository: RepositoryPath,
    into: Into,
    test: TestOption = None,
    setup: SetupOption = None,
    image: Image = None,
    service: Services = None,
    env: Variables = None,
    env_file: EnvFile = None,
    system_package: Packages = None,
    minutes: Minutes = None,
    max_cases: Annotated[int, typer.Option(min=1, help="Stop after finding this many.")] = 50,
    commits: Annotated[int, typer.Option(min=1, help="Look no further back than this many.")] = 1000,
    prompt_tokens: PromptTokens = PROMPT_TOKENS,
    failure_messages: Annotated[
        bool, typer.Option("--failure-messages", help="Quote them in tasks. They can give expected values away.")
    ] = False,
    sandbox: BackEnd = "auto",
) -> None:
    """Turn a repository's history into private cases. Exits 1 if there is none."""
    from stagebench.cases.scaffold import create_suite
    from stagebench.mining.git import Repository
    from stagebench.mining.mine import Mining
    from stagebench.mining.parallel import TimedWork
    from stagebench.mining.quota import Quota
    from stagebench.mining.source import Source
    from stagebench.sandbox.choice import ready_sandbox, set_up_sandbox

    git, options = Repository(repository), source_options(context)
    refuse_inside(repository, into)
    ready, work = ready_sandbox(set_up_sandbox([sandbox], say)[0], say), TimedWork(minutes, say)
    mining = Mining(Source(git, create_suite(into), options, work.say, work.stop), work, ready.name)
    quota = Quota(mining.source, ["mined"], max_cases)
    with work:
        mining.source.open(ready)
        mining.run(git.commits(commits), quota.left, with_messages=failure_messages)
    raise leave(work, quota, has_cases=mining.finish())


def import_(
    context: typer.Context,
    kind: Annotated[str, typer.Argument(metavar="|".join(_SETS))],
    source: Annotated[Path, typer.Argument(metavar="SOURCE")],
    into: Into,
    repo: Annotated[Path | None, typer.Option(metavar="CLONE", help="For swebench: the instances' repository.")] = None,
    test: TestOption = None,
    setup: SetupOption = None,
    image: Image = None,
    service: Services = None,
    env: Variables = None,
    env_file: EnvFile = None,
    system_package: Packages = None,
    prompt_tokens: PromptTokens = PROMPT_TOKENS,
    sandbox: BackEnd = "auto",
) -> None:
    """Import a published set from your own copy. Unsound cases are listed, and never scored."""
    from stagebench.cases.marker import UNVERIFIED
    from stagebench.cases.scaffold import create_suite
    from stagebench.commands.cases import show_verified
    from stagebench.counts import counted
    from stagebench.mining import humaneval, polyglot, swebench
    from stagebench.mining.datasets import read_rows
    from stagebench.mining.git import Repository
    from stagebench.mining.harvest import verify_cases
    from stagebench.mining.source import Source
    from stagebench.mining.writer import CaseWriter
    from stagebench.sandbox.choice import ready_sandbox, set_up_sandbox

    if kind not in _SETS:
        raise UserError(f'there is no set "{kind}"; {suggest(kind, _SETS)}')
    options, source = source_options(context), source.expanduser()
    if (kind == "swebench") != (repo is not None) or (kind != "swebench" and options.environment):
        raise UserError("swebench needs --repo, a local clone; that and the environment's options are for no other set")
    readers = {
        "humaneval": humaneval.humaneval_cases,
        "mbpp": humaneval.mbpp_cases,
        "polyglot": polyglot.polyglot_cases,
    }
    if repo:
        read_rows(source, swebench.Instance)
    cases = [] if repo else list(readers[kind](source, say))
    if twice := [case for case, count in Counter(case.id for case in cases).items() if count > 1]:
        raise UserError(f"{source} has {twice[0]} more than once")
    ready, suite = ready_sandbox(set_up_sandbox([sandbox], say)[0], say), create_suite(into)
    writer = CaseWriter(suite)
    if repo:
        (clone := Source(Repository(repo), suite, options, say)).open(ready, default_test="pytest")
        for case in swebench.swebench_cases(source, clone, lambda name: writer.has(name, kind)):
            writer.write(case)
    for case in (case for case in cases if not writer.has(case.id, kind)):
        writer.write(case)
    say(f"Verifying {counted(len(unverified := writer.unverified(kind)), 'case')}")
    faults = verify_cases(suite, kind, unverified, ready.name, show_verified)
    for name, fault in faults.items():
        writer.settle(name, kind, fault)
    series = {case.id: case.marker.get("series", kind) for case in cases}
    for group, count in Counter(series.get(case, kind) for case in faults).items():
        sound = sum(fault is None and series.get(case, kind) == group for case, fault in faults.items())
        say(f"{group}: {sound} of {counted(count, 'is', 'are')} sound")
    unsound = sum(map(bool, faults.values()))
    say(f"Imported {counted(len(faults), 'new case')} into {suite.root}; {unsound} marked defective")
    if lost := sum(fault == UNVERIFIED for fault in faults.values()):
        say(f"The sandbox failed on {lost} of those. Run the same command again to verify them.")
        raise typer.Exit(1)
    raise typer.Exit(0 if len(faults) > unsound or (not faults and (suite.bench_tests / kind).exists()) else 1)


def export(
    kind: Annotated[str, typer.Argument(metavar="swebench")],
    run: RunPath,
    model: Annotated[str | None, typer.Option(metavar="NAME")] = None,
) -> None:
    """Print a run's patches as SWE-bench predictions."""
    from stagebench.mining.swebench import predictions
    from stagebench.reporting.results import load_run
    from stagebench.store.folder import RunFolder

    if kind != "swebench":
        raise UserError(f'only swebench can be exported, not "{kind}"')
    stored = load_run(run)
    print(predictions(RunFolder(stored.path), stored.records, model), end="")
