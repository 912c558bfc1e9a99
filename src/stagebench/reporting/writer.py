"""Writing the report in all its formats."""

from collections.abc import Sequence
from pathlib import Path

from stagebench.configuration.files import write_atomically
from stagebench.errors import UserError
from stagebench.reporting.document import Section
from stagebench.reporting.exports import as_csv, as_json
from stagebench.reporting.markdown import markdown
from stagebench.reporting.page import page
from stagebench.reporting.sections import sections
from stagebench.reporting.view import View
from stagebench.store.layout import REPORTS


def write_report(view: View, folder: Path, first: Sequence[Section] = ()) -> list[Path]:
    """The JSON is results.json, because report.json is pytest-json-report's."""
    every = [*first, *sections(view)]
    html = page(view, [section for section in every if section.key != "trials"])
    text = markdown([section for section in every if section.key != "cases"], view.words)
    texts = dict(zip(REPORTS, (html, text, as_json(view), as_csv(view)), strict=True))
    try:
        for name, text in texts.items():
            write_atomically(folder / name, text)
    except OSError as error:
        raise UserError(f"the report cannot be written to {folder}: {error.strerror}") from None
    return [folder / name for name in texts]
