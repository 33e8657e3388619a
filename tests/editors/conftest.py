from functools import partial

import pytest

from tests.support import neovim
from tests.support.environment import MACHINE
from tests.support.shop import build_shop

# The tests install only from package registries, and none of those has these plugins.
collect_ignore = [] if MACHINE.get("LOCATOR_TEST_NVIM_PLUGINS") else ["test_neovim_pickers.py"]


@pytest.fixture
def shop(repo, home):
    return build_shop(repo, home)


@pytest.fixture
def nvim(shop, tmp_path):
    return partial(neovim.run, shop.repo.root, tmp_path)
