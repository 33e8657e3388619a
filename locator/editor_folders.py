"""Where VS Code and the editors made from it keep their users' data."""

import os
import sys
from pathlib import Path

VS_CODE = ("Code", "Code - Insiders", "VSCodium")
_EDITORS = (*VS_CODE, "Cursor", "Windsurf")
_ON_A_SERVER = ".vscode-server/data/User"


def applications_folder() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    if sys.platform == "win32":
        return Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming")
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def in_editors(place: str, editors: tuple[str, ...] = _EDITORS) -> list[Path]:
    """That place in the data of each editor that is here. One listing costs less than asking for each."""
    parent = applications_folder()
    try:
        present = [parent / name / "User" for name in sorted(os.listdir(parent)) if name in editors]
    except OSError:
        present = []
    return [folder / place for folder in (*present, Path.home() / _ON_A_SERVER)]
