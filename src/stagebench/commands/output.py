"""What commands print, and the options that several of them share."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from stagebench.reporting.text import visible

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
BackEnd = Annotated[str, typer.Option("--sandbox", metavar="auto|docker|bwrap|bwrap+docker")]
ModelsFile = Annotated[Path | None, typer.Option("--models", metavar="FILE", help="Default: models.toml.")]
ModelNames = Annotated[list[str] | None, typer.Option("--model", metavar="NAME", help="Only this entry; repeats.")]
CaseIds = Annotated[list[str] | None, typer.Option("--case", metavar="ID", help="Only this case; repeats.")]
RunPath = Annotated[Path, typer.Argument(metavar="RUN")]


def say(words: str) -> None:
    """From any thread, even while pytest's output is held back."""
    print(f"{visible(words)}\n", end="", file=getattr(sys.stdout, "behind", sys.stdout), flush=True)


def complain(words: str) -> None:
    print(f"{visible(words)}\n", end="", file=getattr(sys.stderr, "behind", sys.stderr), flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=lambda record: record.model_dump(mode="json")))


def repeated(option: str, values: list[str] | None) -> list[str]:
    return [f"{option}={value}" for value in values or []]
