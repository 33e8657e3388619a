"""Installs from conda-forge: `python conda.py FOLDER CACHE PLATFORM PACKAGE...`. "" is this platform."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


def system(platform):
    if not platform.is_windows:
        return rattler.VirtualPackage.detect()
    windows = rattler.PackageName("__win"), rattler.Version("10"), rattler.BuildString("0")
    return [rattler.GenericVirtualPackage(*windows)]


async def main(folder, cache, name, *packages):
    platform = rattler.Subdir(name) if name else rattler.Subdir.current()
    gateway, platforms = rattler.Gateway(cache_dir=Path(cache, "indexes")), [platform, "noarch"]
    records = await rattler.solve(
        ["conda-forge"], packages, gateway, platforms, virtual_packages=system(platform)
    )
    await rattler.install(records, folder, Path(cache, "packages"), platform=platform, show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
    os._exit(0)  # Rattler's threads may still be running, and crash a Python that shuts down.
