"""Commands that bring cases in from elsewhere."""

import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stagebench.commands.output import BackEnd, RunPath, repeated, say
from stagebench.configuration.suite import Suite
from stagebench.errors import Refusal, suggest

if TYPE_CHECKING:
    from stagebench.mining.writer import NewCase

Into = Annotated[Path, typer.Option(metavar="SUITE", help="Made if it is not there.")]
Setup = Annotated[str | None, typer.Option(metavar="COMMAND", help="Installs dependencies, once, with network.")]
Image = Annotated[str | None, typer.Option(metavar="NAME", help="Your own Docker image, to judge in.")]
PromptTokens = Annotated[int, typer.Option(min=1, help="The most that one prompt may hold.")]
_SETS = ("humaneval", "polyglot", "swebench")
_PROMPT_TOKENS = 24_000


def mine(
    repository: Annotated[Path, typer.Argument(metavar="REPO")],
    test: Annotated[str, typer.Option(metavar="COMMAND", help="What runs its tests, such as: pytest tests")],
    into: Into,
    setup: Setup = None,
    image: Image = None,
    max_cases: Annotated[int, typer.Option(min=1, help="Stop after finding this many.")] = 50,
    commits: Annotated[int, typer.Option(min=1, help="Look no further back than this many.")] = 1000,
    prompt_tokens: PromptTokens = _PROMPT_TOKENS,
    failure_messages: Annotated[
        bool, typer.Option("--failure-messages", help="Quote them in tasks. They can give expected values away.")
    ] = False,
    sandbox: BackEnd = "auto",
) -> None:
    """Turn a repository's history into private cases. Exits 1 if there is none."""
    from stagebench.cases.scaffold import create_suite
    from stagebench.mining import history
    from stagebench.mining.command import parse_command
    from stagebench.mining.git import Repository
    from stagebench.mining.writer import CaseWriter
    from stagebench.sandbox.choice import set_up_sandbox

    started, git, command = time.monotonic(), Repository(repository), parse_command(test)
    if into.expanduser().resolve().is_relative_to(git.path.resolve()):
        raise Refusal(f"{into} is inside the repository, which mining never changes; choose a folder outside it")
    (ready,), suite = set_up_sandbox([sandbox], say), create_suite(into)
    if setup:
        say(f"Preparing the environment: {setup}")
    source, writer = history.open_source(git, command, suite, ready, setup, image, prompt_tokens), CaseWriter(suite)
    found, rejected, left_out, listed = [], Counter[str](), dict[str, str](), git.commits(commits)
    mined = history.mine(source, listed, lambda case: writer.has(case, history.FAMILY), with_messages=failure_messages)
    for number, result in enumerate(mined, start=1):
        place = f"[{number}/{len(listed)}] {result.commit[:8]}"
        if result.case:
            writer.write(result.case)
            found.append(result.case)
            left_out |= result.left_out or {}
            say(f"{place} kept: {result.case.task.splitlines()[0][:80]}")
        elif result.rejection:
            rejected[result.rejection.reason] += 1
            if not result.rejection.reason.startswith(("changes no ", "is a merge", "already")):
                say(f"{place} rejected: {result.rejection}")
        if len(found) >= max_cases:
            break
    mined.close()
    unsound = _verify(suite, found, ready.name)
    for case in (case for case in found if case.id in unsound):
        writer.remove(case)
        rejected["does not verify"] += 1
    for path, reason in sorted(left_out.items())[:30]:
        say(
            f"Left out of the trees: {path!a} ({reason})"
            if not path.isprintable()
            else f"Left out of the trees: {path} ({reason})"
        )
    say("\n".join([f"Rejected {rejected.total()} commits:", *(f"{n:6}  {why}" for why, n in rejected.most_common())]))
    say(f"{len(found) - len(unsound)} verified cases are new in {suite.root}, after {time.monotonic() - started:.0f} s")
    raise typer.Exit(0 if len(found) > len(unsound) or rejected["already in the suite"] else 1)


def import_(
    kind: Annotated[str, typer.Argument(metavar="|".join(_SETS))],
    source: Annotated[Path, typer.Argument(metavar="SOURCE")],
    into: Into,
    repo: Annotated[Path | None, typer.Option(metavar="CLONE", help="For swebench: the instances' repository.")] = None,
    test: Annotated[str, typer.Option(metavar="COMMAND", help="For swebench: what runs its tests.")] = "pytest",
    setup: Setup = None,
    image: Image = None,
    prompt_tokens: PromptTokens = _PROMPT_TOKENS,
    sandbox: BackEnd = "auto",
) -> None:
    """Import a published set from your own copy. Unsound cases are listed, and never scored."""
    from stagebench.cases.scaffold import create_suite
    from stagebench.mining import history, humaneval, polyglot, swebench
    from stagebench.mining.command import parse_command
    from stagebench.mining.datasets import read_rows
    from stagebench.mining.git import Repository
    from stagebench.mining.writer import CaseWriter
    from stagebench.sandbox.choice import set_up_sandbox

    if kind not in _SETS:
        raise Refusal(f'there is no set "{kind}"; {suggest(kind, _SETS)}')
    if (kind == "swebench") != (repo is not None) or (kind != "swebench" and (setup or image)):
        raise Refusal("swebench needs --repo, a local clone; --repo, --setup and --image are for no other set")
    source = source.expanduser()
    if repo:
        read_rows(source, swebench.Instance)
        cases = []
    else:
        cases = list(humaneval.humaneval_cases(source) if kind == "humaneval" else polyglot.polyglot_cases(source, say))
    if twice := [case for case, count in Counter(case.id for case in cases).items() if count > 1]:
        raise Refusal(f"{source} has {twice[0]} more than once")
    (ready,), suite = set_up_sandbox([sandbox], say), create_suite(into)
    writer, written = CaseWriter(suite), []
    if repo:
        clone = history.open_source(Repository(repo), parse_command(test), suite, ready, setup, image, prompt_tokens)
        for case in swebench.swebench_cases(source, clone, lambda name: writer.has(name, swebench.FAMILY), say):
            writer.write(case)
            written.append(case)
    for case in (case for case in cases if not writer.has(case.id, case.family)):
        writer.write(case)
        written.append(case)
    unsound = _verify(suite, written, ready.name)
    for case in (case for case in written if case.id in unsound):
        writer.write_test_file(case, defective=unsound[case.id])
    for group, count in Counter(case.marker.get("series", kind) for case in written).items():
        faulty = sum(case.id in unsound and case.marker.get("series", kind) == group for case in written)
        say(f"{group}: {count - faulty} of {count} are sound")
    say(f"Imported {len(written)} new cases into {suite.root}; {len(unsound)} are marked defective")
    raise typer.Exit(0 if len(written) > len(unsound) or (cases and not written) else 1)


def _verify(suite: Suite, cases: list["NewCase"], back_end: str) -> dict[str, str]:
    """The unsound ones, each with its first fault."""
    from stagebench.commands.cases import show_verified
    from stagebench.commands.through_pytest import run_job, workers_for
    from stagebench.trials.jobs import Job

    if not cases:
        return {}
    say(f"Verifying {len(cases)} cases")
    options = [*repeated("--case", [case.id for case in cases]), f"--sandbox={back_end}", *workers_for(len(cases) // 2)]
    results = run_job(suite, Job(name="verify"), options, show_verified)
    return {result["case"]: result["faults"][0].partition("\n")[0][:300] for result in results if result["faults"]}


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
        raise Refusal(f'only swebench can be exported, not "{kind}"')
    stored = load_run(run)
    print(predictions(RunFolder(stored.path), stored.records, model), end="")
