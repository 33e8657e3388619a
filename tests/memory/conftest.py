import time

import pytest

from locator import Project
from tests.support.memory import CLIENT


@pytest.fixture
def project(repo):
    repo.commit("Add the client", {"client.py": CLIENT})
    return Project(repo.root)


@pytest.fixture
def pass_days(monkeypatch):
    """Moves this process's clock on."""

    def move(days):
        real = time.time
        monkeypatch.setattr(time, "time", lambda: real() + days * 86_400)

    return move
