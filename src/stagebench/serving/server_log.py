"""What llama-server tells only its log."""

import re
from dataclasses import dataclass

_BUFFER = re.compile(r"(\S+)\s+(?:model|KV|RS|compute|output) buffer size =\s*([\d.]+) MiB")
_OFFLOAD = re.compile(r"offloaded (\d+)/(\d+) layers to GPU")
_ERROR = re.compile(r"^(?:[\d.]+ E |error\b)(.*)", re.MULTILINE)


@dataclass(frozen=True)
class Loading:
    offloaded_layers: int | None
    total_layers: int | None
    buffers_mib: dict[str, float]
    config_files: list[str]

    @property
    def host_mib(self) -> float:
        """System memory that the GPU maps on purpose, and which is therefore no spill."""
        return sum(mib for name, mib in self.buffers_mib.items() if name.endswith("_Host"))


def read_loading(log: str) -> Loading:
    offloads = list(_OFFLOAD.finditer(log))
    buffers: dict[str, float] = {}
    # Trial loads print the same lines first; only the last set is real.
    for name, mib in _BUFFER.findall(log, offloads[-1].start() if offloads else 0):
        buffers[name] = round(buffers.get(name, 0) + float(mib), 2)
    offloaded, total = map(int, offloads[-1].groups()) if offloads else (None, None)
    return Loading(offloaded, total, buffers, re.findall(r"using config file: (.*)", log))


def why_it_ended(log: str) -> str:
    errors = [match[0].split(" E ", 1)[-1].strip() for match in _ERROR.finditer(log)]
    return "; ".join(errors[:2])[:500] or " ".join(log.split())[-300:] or "it wrote nothing"
