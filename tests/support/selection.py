"""The pytest plugin behind `--quick`, the `slow` marker and the closing line about what was skipped."""

import sys

import pytest

from tests.support import needs

# Nearly every test there starts servers or kills processes.
_SLOW_FOLDERS = ("tests/faults/", "tests/lsp/", "tests/mcp/")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run only the core, and install nothing for it")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes many seconds of CPU, so --quick leaves it out")
    needs.quick = config.getoption("quick")
    if needs.quick:
        # Leaves out whole files of browser tests, before their fixtures are built.
        sys.modules["playwright"] = None


class _Module(pytest.Module):
    """A file of tests that is skipped if it imports an optional package that is missing."""

    def collect(self):
        try:
            return super().collect()
        except self.CollectError as error:
            missing = isinstance(error.__cause__, ModuleNotFoundError) and error.__cause__.name
            if missing and (package := missing.partition(".")[0]) in needs.PACKAGES:
                needs.package(package)
            raise


def pytest_pycollect_makemodule(module_path, parent):
    return _Module.from_parent(parent, path=module_path)


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") or item.nodeid.startswith(_SLOW_FOLDERS):
        needs.not_quick()


def pytest_unconfigure(config):
    """After pytest's own last line."""
    if (terminal := config.pluginmanager.get_plugin("terminalreporter")) and "skipped" in terminal.stats:
        reasons = {report.longrepr[2].removeprefix("Skipped: ") for report in terminal.stats["skipped"]}
        terminal.write_line(f"Skipped what needs: {'; '.join(sorted(reasons))}.", yellow=True)
