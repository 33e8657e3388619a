"""Every test runs with a scratch home and a bare environment, away from any real agent's folders."""

import os
import sys
import tempfile

import pytest

from tests.support import needs
from tests.support.cli import Cli
from tests.support.environment import bare_environment
from tests.support.repo import Repo

pytest_plugins = ["tests.support.selection"]


def enter(home):
    own = {name: value for name, value in os.environ.items() if name.startswith("PYTEST_")}
    os.environ.clear()
    os.environ.update(bare_environment(home) | own)


@pytest.fixture(scope="session", autouse=True)
def session_home(tmp_path_factory):
    """Covers fixtures of wider scope, which are set up before `home`."""
    enter(tmp_path_factory.mktemp("session-home"))
    tempfile.tempdir = None


@pytest.fixture(autouse=True)
def home(tmp_path_factory):
    """The scratch home. No model is in reach and nothing runs in the background, unless a test asks."""
    before = dict(os.environ)
    path = tmp_path_factory.mktemp("home")
    enter(path)
    yield path
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def with_model(home, monkeypatch):
    """Puts the real models in reach: the machine's model cache, and the hub for what it lacks."""
    needs.not_quick()
    from huggingface_hub import constants as hub

    os.environ.update(bare_environment(home, models=True))
    # The hub's client reads its variables once, in whichever test imports it first.
    monkeypatch.setattr(hub, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(hub, "HF_HUB_CACHE", os.environ.get("HF_HUB_CACHE") or f"{os.environ['HF_HOME']}/hub")
    from locator.errors import ModelUnavailable
    from locator.search.models import download_default_model

    try:
        download_default_model()
    except ModelUnavailable:
        needs.lacking("the embedding model (run again where the model hub can be reached)")


@pytest.fixture
def with_pytorch(request):
    """As `with_model`, for the models that run on PyTorch."""
    needs.package("sentence_transformers")
    request.getfixturevalue("with_model")


@pytest.fixture(autouse=True)
def pytorch_is_asked_for(request):
    loaded = "torch" in sys.modules
    yield
    if not loaded and "torch" in sys.modules and "with_pytorch" not in request.fixturenames:
        pytest.fail("This test uses PyTorch, which not every machine has: give it the fixture with_pytorch.")


@pytest.fixture
def with_mounts():
    """For a test that mounts folders in a namespace of its own."""
    needs.namespace("--mount", "--map-root-user")
    needs.program("mount")


@pytest.fixture
def repo(tmp_path):
    """An empty git repository on the branch main."""
    return Repo.create(tmp_path / "shop")


@pytest.fixture
def cli(repo):
    """Runs the installed `locator` command in `repo`."""
    return Cli(repo.root)
