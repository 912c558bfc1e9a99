"""The command that tunes guidance or a harness."""

from pathlib import Path
from typing import Annotated

import typer

from stagebench.commands.output import BackEnd, CaseIds, ModelsFile, repeated, say
from stagebench.configuration.suite import current_suite, default_models_file
from stagebench.errors import Refusal, suggest

_KINDS = ("guidance", "harness")
_RESUMABLE = ("budget", "incomplete")


def tune(
    kind: Annotated[str, typer.Argument(metavar="|".join(_KINDS))],
    model: Annotated[str, typer.Option(metavar="NAME", help="The entry whose agent is tuned.")],
    run_dir: Annotated[Path, typer.Option(metavar="DIR", help="The same folder resumes.")],
    models: ModelsFile = None,
    case: CaseIds = None,
    family: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this family; repeats.")] = None,
    improver: Annotated[str | None, typer.Option(metavar="NAME", help="Proposes changes to a harness.")] = None,
    rounds: Annotated[int, typer.Option(min=1, max=5, help="Of refining guidance.")] = 5,
    plant: Annotated[str | None, typer.Option(metavar="COMMAND", help="Plant probes, and run these tests.")] = None,
    repetitions: Annotated[int, typer.Option(min=1)] = 2,
    lock: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Keep lines that hold this; repeats.")] = None,
    cut_cost: Annotated[bool, typer.Option("--cut-cost", help="Look for a saving, even at the ceiling.")] = False,
    max_calls: Annotated[int | None, typer.Option(min=1)] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1)] = None,
    max_seconds: Annotated[float | None, typer.Option(min=1)] = None,
    seed: Annotated[int, typer.Option(help="Splits cases that have no order in time.")] = 0,
    apply: Annotated[bool, typer.Option("--apply", help="Write what is adopted over your own files.")] = False,
    sandbox: BackEnd = "auto",
) -> None:
    """Tune, and write DIR/decision.json. Exits 0 once it has decided either way, and 1 if it must be resumed."""
    import base64

    from stagebench.cases.material import read_tree
    from stagebench.commands.through_pytest import run_job
    from stagebench.configuration.environment import load_environment
    from stagebench.configuration.matrix import load_matrix
    from stagebench.mining.command import parse_command
    from stagebench.records.base import digest, dumped
    from stagebench.sandbox.choice import ready_sandbox
    from stagebench.sandbox.layers import with_environment
    from stagebench.serving.allowance import Allowance
    from stagebench.solvers.harness import load_outfit
    from stagebench.store.folder import RunFolder
    from stagebench.trials.jobs import Job, Material
    from stagebench.tuning import tune as tuning
    from stagebench.tuning.edits import Locks
    from stagebench.tuning.guidance import GuidanceTuner
    from stagebench.tuning.harness import HarnessTuner
    from stagebench.tuning.probes import Planter
    from stagebench.tuning.session import Session, Setting
    from stagebench.tuning.split import readable_source, split

    if kind not in _KINDS:
        raise Refusal(f'"{kind}" cannot be tuned; {suggest(kind, _KINDS)}')
    if improver if kind == "guidance" else plant:
        raise Refusal("--improver is for a harness, and --plant for guidance, which a model tunes for itself")
    suite, command = current_suite(), parse_command(plant) if plant else None
    matrix = load_matrix(models or default_models_file(suite))
    names = matrix.named([model, improver or model])
    original, locks, agent = load_outfit(matrix, model), Locks(lock or []), matrix.models[model].agent
    own = getattr(agent, kind, None)
    if apply and not own:
        raise Refusal(f"--apply needs a place to write to: give {matrix.where(model)} an agent.{kind}")
    for text in lock or []:
        if not text.strip() or not any(
            text.lower() in file.lower() for file in tuning.files_of(original, kind).values()
        ):
            raise Refusal(f'--lock "{text}" matches no line of the {kind}')

    found = run_job(suite, Job(name="material"), [*repeated("--case", case), *repeated("--family", family)])
    cases = [Material.model_validate(result) for result in found if result]
    for name in names if any(case.private for case in cases) else ():
        matrix.require_private(name, "private cases")
    for_tuning, held_out = split(cases, seed)
    budgets = Allowance(calls=max_calls, tokens=max_tokens, seconds=max_seconds)
    setting = Setting(suite, matrix, model, improver or model, ready_sandbox(sandbox, say), repetitions, budgets)
    folder = RunFolder(run_dir)

    def make_tuner() -> tuning.Tuner:
        if kind == "harness":
            return HarnessTuner(session, locks, cut_cost)
        first = for_tuning[0]
        (packed,) = run_job(suite, Job(name="start"), [f"--case={first.id}"])
        tree, planter = {path: base64.b64decode(data) for path, data in packed["tree"].items()}, None
        if any(len(tree.keys() & set(case.paths)) < len(case.paths) / 2 for case in for_tuning):
            session.note(f"the cases seem to come from several repositories; the guidance describes that of {first.id}")
        if command:
            where = suite.environments / (first.environment or "")
            environment = load_environment(where.with_name(f"{where.name}.toml")) if first.environment else None
            prepared = with_environment(setting.sandbox, environment, read_tree(where) if environment else {})
            planter = Planter(session, command, prepared, first.environment, tree)
        return GuidanceTuner(session, readable_source(tree, for_tuning, cases), locks, rounds, planter)

    with folder.locked():
        ids = [case.id for case in for_tuning], [case.id for case in held_out]
        entries = [
            matrix.models[name].model_dump(include={"gguf", "base_url", "model", "sampling", "levels"})
            for name in names
        ]
        choices = {"rounds": rounds, "plant": plant, "repetitions": repetitions, "lock": lock, "cut_cost": cut_cost}
        subject = {
            "kind": kind,
            "model": model,
            "improver": improver,
            "entries": digest(entries),
            "original": dumped(original),
        }
        tuning.begin(folder, {**subject, "cases": ids, "material": digest([c.fingerprint for c in cases]), **choices})
        say(f"{len(for_tuning)} cases are for tuning, and {len(held_out)} are held out")
        session = Session(folder, setting, say)
        decision, files = tuning.tune(session, kind, original, ids, make_tuner, cut_cost=cut_cost)
    say(f"{'Adopted' if decision.adopted else 'The original stays'}: {decision.reason}")
    if apply and own and decision.adopted:
        tuning.install(files, tuning.files_of(original, kind), matrix.resolve(own), folder.path / "replaced")
        say(f"Wrote {matrix.resolve(own)}; what was there is in {folder.path / 'replaced'}")
    say(f"The decision, the diff and the report are in {folder.path}")
    raise typer.Exit(1 if decision.outcome in _RESUMABLE else 0)
