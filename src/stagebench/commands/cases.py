"""Commands about cases."""

import sys
from pathlib import Path
from textwrap import dedent
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from stagebench.commands.output import AsJson, BackEnd, CaseIds, complain, print_json, repeated, say
from stagebench.configuration.suite import current_suite, enclosing_suite
from stagebench.counts import counted
from stagebench.errors import UserError

if TYPE_CHECKING:
    from stagebench.trials.strength import Strength
    from stagebench.trials.verification import Verification

T = TypeVar("T")
CaseId = Annotated[str, typer.Argument(metavar="CASE")]
_EXIT = {"passed": 0, "failed": 1, "unmeasured": 3}


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Start a suite of your own, with one example case."""
    from stagebench.cases.scaffold import create_case, create_suite

    suite = create_suite(folder)
    if not any(suite.bench_tests.rglob("test_*.py")):
        create_case(suite, "example", "team")
    named = " bench_tests" * suite.shares_root
    say(f"{suite.root} is a suite. Put your models in its models.toml, and run there: pytest -m official{named}")


def new(
    case: Annotated[str, typer.Argument(metavar="ID")],
    family: Annotated[str, typer.Option(help="The table that it is reported in.")] = "team",
    repository: Annotated[Path | None, typer.Option("--from", metavar="REPO", help="Start from this code.")] = None,
    commit: Annotated[str | None, typer.Option(metavar="SHA", help="With --from. Default: HEAD.")] = None,
    sandbox: BackEnd = "auto",
) -> None:
    """Write a case, to be changed into your own: a small working one, or one that starts from a repository."""
    from stagebench.cases.scaffold import create_case
    from stagebench.mining.draft import draft_case

    if (suite := enclosing_suite(Path.cwd())) is None:
        raise UserError("this folder is not in a suite. Make one with: stagebench init DIR")
    if commit and not repository:
        raise UserError("--commit needs --from, the repository that has it")
    if repository:
        test_file = draft_case(suite, case, family, repository, commit, sandbox, say)
    else:
        test_file = create_case(suite, case, family)
    say(f"Wrote {test_file} and {suite.repos / case}. Check it with: stagebench verify --case {case}")


def cases(as_json: AsJson = False) -> None:
    """List the suite's cases."""
    from stagebench.trials.jobs import CaseListing, Job
    from stagebench.trials.pytest_run import run_job

    found = run_job(current_suite(), Job(name="describe"), CaseListing)
    if as_json:
        print_json(found)
        return
    width = max((len(case.id) for case in found), default=0)
    for case in found:
        group = "/".join(filter(None, [case.family, case.series]))
        words = f"DEFECTIVE: {case.defective}" if case.defective else case.title or " ".join(case.stages)
        say(f"{case.id:{width}}  {group:16}  {case.language or '':10}  {words}")


def prompt(
    case: CaseId,
    reference: Annotated[bool, typer.Option("--reference", help="Print the reference, as a reply, instead.")] = False,
) -> None:
    """Print exactly what a model is sent."""
    from stagebench.reporting.text import visible
    from stagebench.trials.jobs import Job
    from stagebench.trials.pytest_run import run_job

    job = Job(name="reference" if reference else "prompt")
    text = _only(case, run_job(current_suite(), job, str, [f"--case={case}"]))
    sys.stdout.buffer.write((visible(text) if sys.stdout.isatty() else text).encode())


def _only(case: str, results: list[T]) -> T:
    if len(results) != 1:
        raise UserError(f"{case} has {len(results)} parameters, and each is a case. `stagebench cases` lists their ids")
    return results[0]


def judge(
    case: CaseId,
    reply: Annotated[Path, typer.Argument(metavar="REPLY_FILE")],
    as_json: AsJson = False,
    sandbox: BackEnd = "auto",
    finish_reason: Annotated[str, typer.Option(help="Of the last reply; length means truncated.")] = "stop",
) -> None:
    """Judge one reply, or a JSON list of replies. Exits 0 if it passed, 1 if it failed, 3 if it was not measured.

    A conversation takes a string for each turn. An episode also takes calls: {"tool": NAME, "arguments": {...}}.
    """
    from stagebench.records.result import Attempt
    from stagebench.reporting.terminal import attempt_line
    from stagebench.sandbox.choice import ready_sandbox
    from stagebench.trials.jobs import Job
    from stagebench.trials.pytest_run import run_job

    job = Job(name="judge", path=str(reply.expanduser().absolute()), finish_reason=finish_reason)
    options = [f"--case={case}", f"--sandbox={ready_sandbox(sandbox, complain).name}"]
    attempt = _only(case, run_job(current_suite(), job, Attempt, options))
    if as_json:
        print_json(attempt)
    else:
        for stage in attempt.stages:
            say(f"{'passed' if stage.passed else 'FAILED'}  {stage.name}  {stage.seconds:.1f} s")
        say("\n".join(filter(None, [attempt.detail, f"{case}: {attempt_line(attempt)}"])))
    raise typer.Exit(_EXIT[attempt.verdict])


def verify(
    case: CaseIds = None,
    family: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this family; repeats.")] = None,
    sandbox: BackEnd = "auto",
    afresh: Annotated[bool, typer.Option("--afresh", help="Ignore what is cached.")] = False,
    as_json: AsJson = False,
    mutate: Annotated[
        bool, typer.Option("--mutate", help="Also put faults into each reference, and list those that pass.")
    ] = False,
    mutants: Annotated[int, typer.Option(min=1, metavar="N", help="With --mutate, the most to try in a case.")] = 100,
    mutant: Annotated[list[str] | None, typer.Option(metavar="ID", help="Try only this mutant again; repeats.")] = None,
) -> None:
    """Prove the cases sound on this machine, with no model. Exits 0 only if all are, and no mutant survives."""
    from stagebench.sandbox.choice import ready_sandbox
    from stagebench.trials.jobs import Job
    from stagebench.trials.pytest_run import run_job, workers_for
    from stagebench.trials.verification import Verification

    if mutant and len(case or []) != 1:
        raise UserError("--mutant needs one --case, the one that it belongs to")
    mutate, ids = mutate or bool(mutant), tuple(name.lower() for name in mutant or [])
    back_end = ready_sandbox(sandbox, complain).name
    options = [*repeated("--case", case), *repeated("--family", family), f"--sandbox={back_end}"]
    options += workers_for(len(case or []) or 8)
    job = Job(name="verify", afresh=afresh, mutants=mutants if mutate else 0, mutant_ids=ids)
    results = run_job(current_suite(), job, Verification, options, None if as_json else show_verified)
    unsound = [result for result in results if result.faults]
    checked = [result for result in results if result.defective is None and result.skipped is None]
    strengths = [result.strength for result in results if result.strength]
    stopped, survived = sum(s.stopped for s in strengths), sum(len(s.survivors) for s in strengths)
    if as_json:
        print_json(results)
    else:
        say(f"{len(checked) - len(unsound)} of {counted(len(checked), 'case is', 'cases are')} sound on {back_end}")
        if mutate:
            say(f"{stopped} of {counted(stopped + survived, 'mutant was', 'mutants were')} stopped")
        if survived:
            say("Add a test for each survivor, or give its id and the reason in its case's equivalent.toml")
    raise typer.Exit(1 if unsound or not checked or survived or any(s.stale for s in strengths) else 0)


def _show_strength(case: str, strength: "Strength") -> None:
    tried = strength.stopped + len(strength.survivors)
    others = {"equivalent": strength.equivalent, "not built": strength.not_built, "not tried": strength.not_tried}
    counts = [
        f"{strength.stopped} of {counted(tried, 'mutant')} stopped",
        *(f"{n} {kind}" for kind, n in others.items() if n),
    ]
    lines = [f"{'WEAK' if strength.survivors else 'sound':10}{case} ({', '.join(counts)})"]
    for mutant in strength.survivors:
        lines.append(f"{mutant.id}  {mutant.path}:{mutant.line}  {mutant.kind}")
        for sign, text in (("-", mutant.before), ("+", mutant.after)):
            lines += [f"  {sign} {line}" for line in dedent(text).splitlines()]
    lines += [f"{name} is in equivalent.toml, and is not a survivor; remove it" for name in strength.stale]
    say("\n  ".join(lines))


def show_verified(result: "Verification") -> None:
    if result.defective:
        say(f"left out  {result.case}: marked defective: {result.defective}")
    elif result.skipped is not None:
        say(f"left out  {result.case}: skipped: {result.skipped}")
    elif result.faults:
        say("\n  ".join([f"UNSOUND   {result.case}", *result.faults]))
    elif result.strength:
        _show_strength(result.case, result.strength)
    else:
        say(f"sound     {result.case} ({counted(result.judgements, 'judgement')}{', cached' if result.cached else ''})")
