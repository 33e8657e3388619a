import pytest

from tests.support.machines import Machine
from tests.support.shop import CLIENT


@pytest.fixture
def origin(repo):
    repo.commit("Start", {"README.md": "# Shop\n"})
    repo.commit("Add the client", {"client.py": CLIENT})
    return repo


@pytest.fixture
def machine(origin, tmp_path):
    """Makes another machine. Options are those of `git clone`."""

    def make(name, *options, owner=None):
        return Machine.cloning(origin, tmp_path / name, owner or name.title(), *options)

    return make


@pytest.fixture
def ann(machine):
    return machine("ann")


@pytest.fixture
def bob(machine):
    return machine("bob")


@pytest.fixture
def drive(tmp_path):
    """Where a folder remote goes."""
    return tmp_path / "drive" / "team"
