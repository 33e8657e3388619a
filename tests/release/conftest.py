import pytest

from tests.release.machine import RELEASES, restore


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture
def machine(release, tmp_path):
    return restore(release, tmp_path)
