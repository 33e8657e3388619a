"""The command by which an agent starts this very copy of locator, whatever its PATH."""

import os
import re
import shlex
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from locator.programs import find_program


def launcher() -> list[str]:
    # Links are kept as they are: pipx's and uv's outlive an upgrade, and what they point at may not.
    called = Path(os.path.abspath(sys.argv[0]))
    if called.stem == "locator" and called.is_file():
        return [str(called)]
    if script := find_program("locator", [sysconfig.get_path("scripts")]):
        return [script]
    return [sys.executable, "-P", "-m", "locator"]


def shell_line(command: Sequence[str]) -> str:
    if sys.platform == "win32":
        # Forward slashes and double quotes mean the same to cmd and to the bash that some agents bring.
        words = (word.replace("\\", "/") for word in command)
        return " ".join(word if re.fullmatch(r"[\w./:-]+", word) else f'"{word}"' for word in words)
    return shlex.join(command)


def starts_locator(command: Sequence[object], subcommand: str) -> bool:
    """Whether a registered command is `locator SUBCOMMAND`, from whichever copy of it."""
    names = [re.split(r"[/\\]", str(word))[-1].removesuffix(".exe") for word in command]
    return "locator" in names and subcommand in names[names.index("locator") :]
