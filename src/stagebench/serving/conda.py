"""Installing a program from conda-forge, with no conda client."""

import asyncio
import os
from pathlib import Path

from stagebench.configuration.cache import cache_dir


def install_from_conda(package: str, prefix: Path) -> None:
    asyncio.run(_install(package, prefix))


async def _install(package: str, prefix: Path) -> None:
    import rattler

    channel = os.environ.get("STAGEBENCH_CONDA_MIRROR", "conda-forge")
    gateway = rattler.Gateway(cache_dir=cache_dir("conda", "index"))
    records = await rattler.solve([channel], [package], gateway, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, cache_dir=cache_dir("conda", "packages"), show_progress=False)
