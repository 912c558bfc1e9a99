"""The tuner that a tuning's choices and cases call for."""

import base64

from stagebench.cases.case import named_environment
from stagebench.mining.command import parse_command
from stagebench.sandbox.layers import with_environment
from stagebench.trials.jobs import Job, StartTree
from stagebench.trials.pytest_run import run_job
from stagebench.tuning.contest import Contest
from stagebench.tuning.edits import Locks
from stagebench.tuning.guidance import GuidanceTuner
from stagebench.tuning.harness import HarnessTuner
from stagebench.tuning.knowledge import hubs, read_modules
from stagebench.tuning.measuring import files_to_collect
from stagebench.tuning.planting import Planter
from stagebench.tuning.probes import InventedProbes, ProbeSource, RepairProbes
from stagebench.tuning.session import Session
from stagebench.tuning.split import Split, modules_of, readable_source, tuning_order


def make_tuner(session: Session, contest: Contest, sides: Split) -> GuidanceTuner | HarnessTuner:
    choices, setup = session.choices, session.setup
    locks = Locks(choices.lock or [])
    if choices.kind == "harness":
        return HarnessTuner(session, contest, locks)
    first = next((case for case in sides.tuning if case.generated), sides.tuning[0])
    options, files = [f"--case={first.id}"], files_to_collect([first])
    (packed,) = run_job(setup.suite, Job(name="start"), StartTree, options, paths=files)
    tree, planter = {path: base64.b64decode(data) for path, data in packed.in_base64.items()}, None
    if any(len(tree.keys() & set(case.paths)) < len(case.paths) / 2 for case in sides.tuning):
        session.note(f"the cases seem to come from several repositories; the guidance describes that of {first.id}")
    if first.generated:  # its start has a fault in it, which is no part of the repository
        tree |= {path: text.encode() for path, text in first.fixed.items()}
    if choices.plant:
        sandbox = setup.sandbox
        if first.environment:
            sandbox = with_environment(sandbox, *named_environment(setup.suite, first.environment))
        planter = Planter(session, parse_command(choices.plant), sandbox, first.environment, tree)
    source = readable_source(tree, sides.tuning, [*sides.tuning, *sides.held_out])
    held_out = {path for case in sides.held_out if case.generated for _, path in modules_of(case)}
    paths = [module.path for module, _, _ in hubs(read_modules(source))]
    paths = [path for path in paths if path not in held_out] or paths
    probes: ProbeSource = InventedProbes(session, source, paths, contest.answers, planter)
    # From the far end of the order, where the cases are that the candidates are least likely to be measured on.
    repairs = [case for case in reversed(tuning_order(sides)) if case.generated and case.family == "repair"]
    if repairs and not planter:
        probes = RepairProbes(session, repairs, probes)
    return GuidanceTuner(session, contest, source, locks, probes)
