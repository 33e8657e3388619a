import pytest

from tests.support.shop import build_shop


@pytest.fixture
def shop(repo, home):
    return build_shop(repo, home)
