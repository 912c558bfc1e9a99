"""The arguments of `pytest.mark.case`."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from stagebench.cases.families import SERIES
from stagebench.configuration.validation import Settings


def check_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", name):
        raise ValueError(f"{name!r} must be up to 100 letters, digits, dots, dashes and underscores")
    return name


def check_path(path: str) -> str:
    if not path.isprintable() or "\\" in path or path != path.strip() or {"", ".", ".."} & set(path.split("/")):
        raise ValueError(f"{path!r} must be a plain relative path such as src/lib.rs")
    return path


Name = Annotated[str, AfterValidator(check_name)]
RelativePath = Annotated[str, AfterValidator(check_path)]
Files = dict[RelativePath, str]


class CaseLimits(Settings):
    seconds: Annotated[float, Field(gt=0)] = 30
    """The floor under each stage's time limit."""
    memory_mib: Annotated[int, Field(ge=64)] = 2048
    disk_mib: Annotated[int, Field(ge=1)] = 512
    output_mib: Annotated[int, Field(ge=1)] = 8


class CaseMarker(Settings):
    id: Name
    family: Name
    series: Name | None = None
    language: str | None = None
    files: list[RelativePath] = []
    omit: list[str] = []
    limits: CaseLimits = CaseLimits()
    defective: Annotated[str, Field(min_length=1)] | None = None

    # A tiny case gives these here instead of in repos/.
    task: str | None = None
    start: Files | None = None
    hidden: Files | None = None
    reference: Files | None = None
    mutants: dict[Name, Files] | None = None

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.family in SERIES and self.series not in SERIES[self.family]:
            raise ValueError(f"needs a series in the family {self.family}: {' or '.join(SERIES[self.family])}")
        if not self.files:
            raise ValueError('needs "files": the paths that a model must deliver')
        if len(set(self.files)) < len(self.files):
            raise ValueError("names a file twice in files")
        return self
