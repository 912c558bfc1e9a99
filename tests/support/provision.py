"""Installs what the tests need beyond the product itself: python -m tests.support.provision

At a terminal it asks before it installs a system package. With none, as in CI, it goes ahead.
"""

import os
import shutil
import sys
from functools import cache
from pathlib import Path

from stagebench.cases.case import named_environment
from stagebench.configuration.cache import cache_dir
from stagebench.configuration.conda import install_from_conda
from stagebench.configuration.suite import shipped_suite
from stagebench.errors import UserError
from stagebench.sandbox.choice import choose_back_end, ready_sandbox, set_up_sandbox
from stagebench.sandbox.host_packages import install_packages
from stagebench.sandbox.layers import with_environment
from stagebench.serving.llama import install_llama
from stagebench.serving.smoke import build_smoke

DOCKER_REQUIRED = bool(os.environ.get("STAGEBENCH_REQUIRE_DOCKER"))


@cache
def back_ends():
    """Docker whenever an engine answers, which is when `auto` is more than plain bubblewrap."""
    return ["bwrap", "docker"] if DOCKER_REQUIRED or choose_back_end("auto") != "bwrap" else ["bwrap"]


def actionlint():
    return cache_dir() / "actionlint/bin/actionlint"


def ollama():
    return cache_dir() / "ollama/bin/ollama"


def chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


def main():
    present = {
        "chromium": chromium(),
        "mesa-vulkan-drivers": list(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")),
        "bubblewrap": shutil.which("bwrap"),
    }
    packages = [name for name, found in present.items() if not found]
    install_packages(packages, print, yes=not sys.stdin.isatty())
    sandboxes = [ready_sandbox(name, print) for name in set_up_sandbox(back_ends(), print)]
    for path in sorted(shipped_suite().environments.glob("*.toml")):
        with_environment(sandboxes[0], *named_environment(shipped_suite(), path.stem))
    if "docker" not in back_ends():
        print("No Docker engine answers, so only the bubblewrap back end is tested")
    install_llama(print)
    build_smoke(print)
    if not actionlint().exists():
        install_from_conda("actionlint", actionlint().parents[1])
    if not ollama().exists():
        install_from_conda("ollama * cpu_*", ollama().parents[1])


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(f"error: {error}")
    sys.stdout.flush()
