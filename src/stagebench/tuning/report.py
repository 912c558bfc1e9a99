"""A tuning's sections of the report."""

from collections.abc import Iterator
from pathlib import Path

from stagebench.errors import UserError
from stagebench.reporting.document import Block, Cell, Section
from stagebench.reporting.results import Results, load_run
from stagebench.reporting.view import View
from stagebench.reporting.words import UNKNOWN, Words
from stagebench.reporting.writer import write_report
from stagebench.store.folder import RunFolder
from stagebench.store.layout import MANIFEST
from stagebench.tuning.against import REACH, Against, PerSolution
from stagebench.tuning.decision import TuningResult
from stagebench.tuning.layout import DECISION, DIFF, MEASUREMENTS, ORIGINAL
from stagebench.tuning.plan import read_stored


def write_tuning_report(folder: RunFolder, language: str = "en", out: Path | None = None) -> list[Path]:
    if (decision := read_stored(TuningResult, folder, DECISION)) is None:
        raise UserError(f"{folder.path} has no {DECISION}")
    runs = [load_run(path.parent) for path in sorted(folder.path.glob(f"{MEASUREMENTS}/*/{MANIFEST}"))]
    view = View(Results(runs, apart=True), language)
    blocks = list(_blocks(decision, folder.read(DIFF) or "", view.words))
    return write_report(view, out or folder.path, [Section("tuning", blocks)])


def _blocks(decision: TuningResult, diff: str, words: Words) -> Iterator[Block]:
    rows: list[list[Cell | str]] = [
        [
            condition.name,
            words.share(condition.resolved, condition.trials),
            words.share(condition.evaluable, condition.trials),
            words.share(condition.resolved, condition.evaluable),
            words.number(condition.mean_tokens),
            words.number(condition.mean_seconds, 1),
            ", ".join(condition.only_it_solves),
        ]
        for condition in decision.conditions
    ]
    notes = [words("tuning_split", tuning=len(decision.tuning_cases), held_out=len(decision.held_out_cases))]
    notes += [words("tuning_table")] if rows else []
    if decision.wrote:
        name = decision.finalist if decision.adopted else decision.unproved
        notes.append(words("wrote_adopted" if decision.adopted else "wrote_unproved", name=name, path=decision.wrote))
    yield Block(
        f"{decision.kind}: {decision.model}",
        f"{words('adopted' if decision.adopted else 'original_kept')}: {decision.reason}",
        words.each("condition resolve_rate coverage precision mean_spent_tokens mean_seconds only_it_solves"),
        rows,
        [*notes, *decision.notes],
        listing=diff,
    )
    if removed := [[name, line] for name, lines in decision.removes.items() for line in lines]:
        yield Block(words("removed_lines"), "", words.each("condition own_line"), removed, [words("how_to_lock")])
    if against := decision.against:
        sides_shown = (
            (f"{decision.model} ({against.candidate})", against.result.rate, against.ours),
            (against.model, against.result.other_rate, against.theirs),
        )
        yield Block(
            words("against_title", model=against.model),
            against_answer(decision.model, against, words),
            words.each("model pass_rate spent_per_solution seconds_per_solution cost_per_solution"),
            [[name, words.percent(rate), *per_solution(each, words)] for name, rate, each in sides_shown],
        )


def against_answer(model: str, against: Against, words: Words) -> str:
    result, tuned = against.result, words("untuned" if against.candidate == ORIGINAL else "tuned", model=model)
    answer = words(f"against_{against.answer}", small=tuned, big=against.model, margin=round(100 * REACH))
    rates = {"ours": words.percent(result.rate), "theirs": words.percent(result.other_rate)}
    return f"{answer} {words('against_rates', big=against.model, cases=words.count(result.cases, 'case'), **rates)}"


def per_solution(each: PerSolution, words: Words) -> list[str]:
    money = UNKNOWN if each.cost is None else f"{words.number(each.cost, 4)} {each.currency}"
    return [words.number(each.tokens), words.number(each.seconds, 1), money]
