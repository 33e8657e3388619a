"""The environment that the product sees in tests and benchmarks."""

import os
import sys
import sysconfig
from pathlib import Path

# Only for installing outside programs. The product never sees it.
MACHINE = dict(os.environ)
SCRIPTS = Path(sysconfig.get_path("scripts"))
DATA = {"win32": "AppData/Local", "darwin": "Library/Application Support"}.get(sys.platform, ".local")
"""The folder in a home under which the stores lie."""
_MODEL_CACHE = MACHINE.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")
_PASSED_ON = ("LANG", "TMPDIR", "SYSTEMROOT", "HF_HUB_", "SSL_CERT_", "REQUESTS_CA_BUNDLE", "PYTEST_")
if os.name == "nt":
    _PASSED_ON += ("TEMP", "TMP", "PATHEXT", "COMSPEC", "PYTHONPYCACHEPREFIX", "WINE")


def home_variables(home):
    """Windows knows its folders whatever the home is. platformdirs takes the names that begin with WIN_PD."""
    roaming, local = (str(Path(home, "AppData", name)) for name in ("Roaming", "Local"))
    overrides = {"WIN_PD_OVERRIDE_APPDATA": roaming, "WIN_PD_OVERRIDE_LOCAL_APPDATA": local}
    windows = {"APPDATA": roaming, "LOCALAPPDATA": local, **overrides} if os.name == "nt" else {}
    return {"HOME": str(home), "USERPROFILE": str(home), **windows}


def bare_environment(home, *, models=False):
    return {
        **{name: value for name, value in MACHINE.items() if name.startswith(_PASSED_ON)},
        "PATH": os.pathsep.join([str(SCRIPTS), MACHINE["PATH"]]),
        **home_variables(home),
        "GIT_CONFIG_NOSYSTEM": "1",
        "HF_HOME": _MODEL_CACHE if models else str(Path(home, "no-models")),
        "HF_HUB_OFFLINE": "0" if models else "1",
        "LOCATOR_EMBEDDING_BACKGROUND": "false",
    }
