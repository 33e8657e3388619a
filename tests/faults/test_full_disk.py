import os
import subprocess
import sys

import pytest

from tests.faults.scenarios import LONG, SCENARIOS, SEED
from tests.faults.victim import CHECKOUT


@pytest.mark.parametrize("vectors", [False, True])
def test_a_full_disk_is_an_error_and_loses_nothing(vectors, tmp_path, request):
    names = [name for name, scenario in SCENARIOS.items() if scenario.needs_model == vectors]
    if vectors:
        request.getfixturevalue("with_model")
    as_user = [] if os.geteuid() == 0 else ["--map-root-user"]
    script = [sys.executable, "-m", "tests.faults.full_disk", tmp_path, *names]
    settings = {"LOCATOR_TEST_LONG": str(int(LONG)), "LOCATOR_TEST_SEED": SEED}
    subprocess.run(
        ["unshare", "--mount", *as_user, *script], cwd=CHECKOUT, env=os.environ | settings, check=True
    )
