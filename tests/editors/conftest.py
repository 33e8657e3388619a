from functools import partial

import pytest

from tests.support import neovim
from tests.support.shop import build_shop


@pytest.fixture
def shop(repo, home):
    return build_shop(repo, home)


@pytest.fixture
def nvim(shop, tmp_path):
    return partial(neovim.run, shop.repo.root, tmp_path)
