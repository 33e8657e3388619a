import pytest

from tests.support import shop
from tests.support.agents import agent_rig


@pytest.fixture
def rig(tmp_path, repo):
    """Real agents, in a repository that holds client.py as it was before the sample task."""
    repo.commit("Add inventory client", {"client.py": shop.BEFORE}, when="2025-01-01T00:00:00Z")
    with agent_rig(tmp_path / "rig", repo.root) as rig:
        yield rig


@pytest.fixture(autouse=True)
def patient(home, monkeypatch):
    """On a busy machine the usual limits would cut a hook or a first search short."""
    monkeypatch.setenv("LOCATOR_AGENTS_HOOK_TIMEOUT", "60")
    monkeypatch.setenv("LOCATOR_AGENTS_ANSWER_TIMEOUT", "60")
