"""What a solver hands to the judge."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from stagebench.records.result import FailureClass


@dataclass(frozen=True)
class Delivery:
    """The `delivery` that a test body gets. `files` is empty unless the contract was kept."""

    files: Mapping[str, str] = field(default_factory=dict)
    contract: str = "ok"
    detail: str = ""

    @property
    def failure_class(self) -> FailureClass:
        return "limit" if self.contract in ("truncated", "reasoning_exhausted") else "format"
