import pytest

from tests.support.lsp import editing
from tests.support.shop import build_shop


@pytest.fixture
def shop(repo, home):
    return build_shop(repo, home)


@pytest.fixture
async def editor(shop):
    async with editing(shop.repo.root) as editor:
        yield editor
