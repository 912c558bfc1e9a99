"""What a sandbox allows."""

import os
from dataclasses import dataclass
from pathlib import Path

CASE = "/case"
SCRATCH = "/tmp"
SHARED_MEMORY_MIB = 64


@dataclass(frozen=True)
class Limits:
    memory_mib: int = 2048
    disk_mib: int = 512
    """For the case's folder, and again for /tmp."""
    output_mib: int = 8

    @property
    def processes(self) -> int:
        """Threads count too, and compilers start a few for each core."""
        return 256 + 16 * (os.cpu_count() or 1)


def warden_command(limits: Limits, *, rlimit_processes: bool) -> list[str]:
    source = Path(__file__).with_name("warden.py").read_text()
    numbers = (limits.memory_mib << 20, limits.output_mib << 20, limits.processes, int(rlimit_processes))
    return ["/usr/bin/python3", "-I", "-S", "-c", source, *map(str, numbers)]
