"""Run by .ci/run with the interpreter of an installed wheel: is everything that the commands need in it?"""

import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import locator
import locator_lsp

for package in (locator, locator_lsp):
    assert Path(package.__file__).is_relative_to(sys.prefix), package.__file__
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)

source = Path(__file__).resolve().parents[1] / "locator"
data = [f.relative_to(source) for f in source.rglob("*.*") if f.suffix not in (".py", ".pyc") and f.is_file()]
missing = [file for file in data if not (Path(locator.__file__).parent / file).exists()]
assert not missing, missing

command = [Path(sys.executable).with_name("locator"), "-C", sys.argv[1], "install", "pi", "--dry-run"]
plan = subprocess.run(command, capture_output=True, text=True)
assert plan.returncode == 0 and "skills" in plan.stdout, plan
print("The wheel is complete.")
