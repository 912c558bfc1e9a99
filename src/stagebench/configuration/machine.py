"""Facts about this machine, for the measurement sheet."""

import os
import platform
import re
from pathlib import Path


def machine_facts() -> dict[str, object]:
    try:
        processor = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    except OSError:
        processor = []
    return {
        "system": f"{platform.system()} {platform.release()}",
        "processor": processor[0] if processor else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "memory_gib": round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30, 1),
    }
