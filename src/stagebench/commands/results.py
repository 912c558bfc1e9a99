"""Commands about finished runs."""

from pathlib import Path
from shlex import quote
from typing import Annotated

import typer

from stagebench.commands.output import AsJson, BackEnd, RunPath, complain, print_json, say
from stagebench.counts import counted
from stagebench.errors import UserError, suggest


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: the run's folder.")] = None,
    language: Annotated[str, typer.Option("--language", "--lang", metavar="en|es")] = "en",
) -> None:
    """Write the report as HTML, Markdown, JSON and CSV."""
    from stagebench.reporting.results import Results
    from stagebench.reporting.view import View
    from stagebench.reporting.words import LANGUAGES
    from stagebench.reporting.writer import write_report
    from stagebench.store.layout import COMBINED

    if language not in LANGUAGES:
        raise UserError(f'there is no language "{language}"; {suggest(language, LANGUAGES)}')
    if len(runs) == 1 and (runs[0].expanduser() / "decision.json").is_file():
        from stagebench.store.folder import RunFolder
        from stagebench.tuning.report import write_tuning_report

        say("\n".join(map(str, write_tuning_report(RunFolder(runs[0]), language, out and out.expanduser()))))
        return
    results = Results.load(runs)
    home = results.runs[0].path if len(results.runs) == 1 else results.runs[0].path / COMBINED
    for path in write_report(View(results, language), out.expanduser() if out else home):
        say(str(path))


def compare(
    run: RunPath,
    first: Annotated[str, typer.Argument(metavar="MODEL_A")],
    second: Annotated[str, typer.Argument(metavar="MODEL_B")],
    family: Annotated[
        str | None, typer.Option(help="A family, repository, generated or all. Default: as in the report's answer.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Test whether one model is better than another, at the 5% level."""
    from stagebench.reporting import comparison
    from stagebench.reporting.results import Results
    from stagebench.reporting.words import Words

    result = comparison.compare(Results.load([run]), first, second, family)
    if as_json:
        print_json(result)
        return
    for side in result.sides:
        lost = side.counts["unmeasured"]
        say(f"{side.model}: solves {Words().percent(side.pass_rate)}" + f"; unmeasured trials: {lost}" * bool(lost))
        for label, found in (
            ("stable failures", side.stable_failures),
            ("flips", side.flips),
            ("provisional", side.provisional),
        ):
            if found:
                say(f"  {label}: {', '.join(found)}")
    say(f"On {result.scope} cases, {result.reason}.")


def gate(
    run: RunPath,
    min_pass_rate: Annotated[float | None, typer.Option(metavar="X", help="A floor, from 0 to 1.")] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The floor is for this model; * for each.")] = None,
    family: Annotated[
        str | None, typer.Option(metavar="NAME", help="The floor is for this family; * for each.")
    ] = None,
    baseline: Annotated[Path | None, typer.Option(metavar="RUN", help="Fail on a drop beyond noise.")] = None,
    max_drop: Annotated[
        float | None, typer.Option(metavar="POINTS", help="Fail on a larger drop, whether or not it is beyond noise.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on any new failure.")] = False,
    whole_suite: Annotated[bool, typer.Option("--whole-suite", help="Require every case of the suite.")] = False,
    settings: Annotated[Path | None, typer.Option(metavar="FILE", help="All of these, in a TOML file.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
) -> None:
    """Exit 0 if the bar is met, 1 if not, 2 for usage, 3 for an instrument fault, 4 if incomplete or empty."""
    from stagebench.configuration.files import write_atomically
    from stagebench.configuration.gate import Floor, GateSettings, load_gate_settings
    from stagebench.configuration.validation import parse
    from stagebench.reporting import gate as rules
    from stagebench.reporting.junit import junit as junit_xml
    from stagebench.reporting.results import EmptyRun, load_run

    given = load_gate_settings(settings) if settings else GateSettings()
    floors = list(given.floors)
    if min_pass_rate is not None:
        floors.append(parse(Floor, {"min_pass_rate": min_pass_rate, "model": model, "family": family}, "the floor's"))
    elif model or family:
        raise UserError("--model and --family say what --min-pass-rate applies to, and it is not given")
    switches = {"strict": strict or given.strict, "whole_suite": whole_suite or given.whole_suite}
    allowed = given.max_drop if max_drop is None else max_drop
    bar = parse(GateSettings, {"floors": floors, "max_drop": allowed, **switches}, "the gate's")
    earlier = baseline or (Path(given.baseline) if given.baseline else None)
    if bar.strict and not earlier:
        raise UserError("--strict needs a --baseline to find new failures against")
    if bar.max_drop is not None and not earlier:
        raise UserError("--max-drop needs a --baseline to measure the drop from")
    try:
        stored = load_run(run)
        decision = rules.gate(stored, bar, load_run(earlier) if earlier else None)
    except EmptyRun as empty:
        complain(f"incomplete: {empty}")
        raise typer.Exit(rules.Exit.INCOMPLETE) from None
    if junit:
        write_atomically(junit.expanduser(), junit_xml(stored))
    for code, words in decision.findings:
        say(f"{'note' if code == rules.Exit.MET else code.name.lower()}: {words}")
    for words in decision.inconclusive:
        say(f"inconclusive: {words}")
    if earlier:
        say("\n  ".join([f"New failures: {len(decision.new_failures)}", *decision.new_failures]))
    say(f"Gate: {decision.outcome}")
    raise typer.Exit(decision.code)


def rejudge(run: RunPath, sandbox: BackEnd = "auto", as_json: AsJson = False) -> None:
    """Judge a run's saved replies with today's judge. Needs no model. Exits 1 if some case could not be."""
    from stagebench.commands.running import own_suite
    from stagebench.configuration.suite import current_suite
    from stagebench.sandbox.choice import ready_sandbox
    from stagebench.store.amending import amending
    from stagebench.trials.jobs import Job
    from stagebench.trials.plan import toolchain_versions
    from stagebench.trials.pytest_run import run_job, workers_for
    from stagebench.trials.rejudging import Rejudged

    with amending(run) as amendment:
        ready, done = ready_sandbox(sandbox, complain), list[Rejudged]()

        def take(result: Rejudged) -> None:
            done.append(result)
            if manifest := done[-1].manifest:
                amendment.change(cases={**amendment.manifest.cases, done[-1].case: manifest})
            complain(f"[{len(done)}/{len(amendment.manifest.cases)}] {done[-1].case}")

        options = [f"--sandbox={ready.name}", *workers_for(len(amendment.manifest.cases) // 4)]
        amendment.folder.withdraw_reports()
        suite = own_suite(amendment.folder.path) or current_suite()
        run_job(suite, Job(name="rejudge", path=str(amendment.folder.path)), Rejudged, options, take)
        absent = sorted(set(amendment.manifest.cases) - {case.case for case in done})
        left = dict.fromkeys(absent, "it is not in this suite") | {c.case: c.obstacle for c in done if c.obstacle}
        if not left:
            amendment.change(packages=toolchain_versions(ready))
    changes = [change for case in done for change in case.changes]
    if as_json:
        print_json({"changes": changes, "not_rejudged": left})
    else:
        for change in changes:
            say(f"{change.model} {change.case} #{change.repetition}: was {change.before}, is now {change.after}")
        for case, reason in left.items():
            say(f"{case} keeps its verdicts, because {reason}")
        trials = counted(sum(case.trials for case in done), "trial was", "trials were")
        say(f"{trials} judged again, and {len(changes)} changed")
    raise typer.Exit(1 if left else 0)


def defect(
    run: RunPath,
    case: Annotated[str, typer.Argument(metavar="CASE")],
    reason: Annotated[str, typer.Option(help="Shown in every report.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Count the case again.")] = False,
) -> None:
    """Mark a case of a run as defective, so that it is left out in the open."""
    from stagebench.store.amending import amending

    if bool(reason.strip()) == undo:
        raise UserError("give either --reason, which reports will show, or --undo")
    with amending(run) as amendment:
        if case not in amendment.manifest.cases:
            raise UserError(f'the run has no case "{case}"; {suggest(case, amendment.manifest.cases)}')
        others = {name: why for name, why in amendment.manifest.defective.items() if name != case}
        amendment.change(defective=others if undo else {**others, case: reason.strip()})
    state = "counts again" if undo else "is now excluded"
    say(f"{case} {state}. Write the report again with: stagebench report {quote(str(run))}")
