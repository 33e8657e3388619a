"""What an install weighs: the files of locator's dependencies, as installed here, without bytecode."""

import tomllib
from importlib.metadata import distribution

from packaging.requirements import Requirement

from tests.bench.bench import heading, row
from tests.support.tools import CHECKOUT


def size(bench):
    declared = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    waiting, seen, sizes = list(map(Requirement, declared)), set(), {}
    while waiting:
        wanted = waiting.pop()
        found = distribution(wanted.name)
        if found.name not in sizes:
            sizes[found.name] = sum(file.size or 0 for file in found.files)
        for extra in {"", *wanted.extras}:
            if (found.name, extra) not in seen:
                seen.add((found.name, extra))
                needed = map(Requirement, found.requires or ())
                waiting += [one for one in needed if not one.marker or one.marker.evaluate({"extra": extra})]
    heading("Package", "Installed")
    row(f"all {len(sizes)}", f"{sum(sizes.values()) / 1e6:.0f} MB")
    for name in sorted(sizes, key=sizes.get, reverse=True)[:6]:
        row(name, f"{sizes[name] / 1e6:.0f} MB")
