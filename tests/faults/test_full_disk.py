import os
import subprocess
import sys

from tests.faults.scenarios import LONG, SCENARIOS, SEED
from tests.faults.victim import CHECKOUT


def test_a_full_disk_is_an_error_and_loses_nothing(tmp_path, with_mounts, request):
    names = list(SCENARIOS) if LONG else ["sessions-import", "migration"]
    if LONG:
        request.getfixturevalue("with_model")
    as_user = [] if os.geteuid() == 0 else ["--map-root-user"]
    script = [sys.executable, "-m", "tests.faults.full_disk", tmp_path, *names]
    settings = {"LOCATOR_TEST_LONG": str(int(LONG)), "LOCATOR_TEST_SEED": SEED}
    subprocess.run(
        ["unshare", "--mount", *as_user, *script], cwd=CHECKOUT, env=os.environ | settings, check=True
    )
