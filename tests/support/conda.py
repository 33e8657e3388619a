"""Installs packages from conda-forge: `python conda.py FOLDER CACHE PACKAGE...`."""

import asyncio
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def main(folder, cache, *packages):
    gateway = Gateway(cache_dir=Path(cache, "indexes"))
    records = await solve(["conda-forge"], packages, gateway, virtual_packages=VirtualPackage.detect())
    await install(records, folder, cache_dir=Path(cache, "packages"), show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
