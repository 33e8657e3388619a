import pytest

from locator import Project
from tests.support.sample_code import FILES


@pytest.fixture
def project(repo):
    repo.commit("Add the shop", FILES)
    return Project(repo.root)
