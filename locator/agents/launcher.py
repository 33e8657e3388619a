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
    return " ".join(map(_for_any_shell, command)) if sys.platform == "win32" else shlex.join(command)


def _for_any_shell(word: str) -> str:
    """On Windows a hook runs in PowerShell, cmd or Git's bash, by the agent and by how that was started.

    PowerShell takes a line that starts with a quote for a string, and the others refuse its `&`. So only the
    names that need it are quoted: `C:/"Program Files"/locator.exe`.
    """
    return "/".join(map(_quoted, re.split(r"[/\\]", _without_spaces(word))))


def _without_spaces(path: str) -> str:
    """By its folder's short name, if the drive keeps those.

    cmd hands a program the line as it is written, and pip's `locator.exe` takes its own name to end at the
    first space unless the line starts with a quote.
    """
    folder, name = os.path.split(path)
    if sys.platform == "win32" and " " in folder and os.path.splitdrive(folder)[0]:
        import ctypes  # noqa: PLC0415

        short = ctypes.create_unicode_buffer(32_768)
        if ctypes.windll.kernel32.GetShortPathNameW(folder, short, len(short)):
            return os.path.join(short.value, name)
    return path


def _quoted(name: str) -> str:
    if re.fullmatch(r"[\w.:-]*", name):
        return name
    # Only cmd leaves `$` and a backtick alone between double quotes, and it is the rarest of the three.
    return f"'{name}'" if re.search("[$`]", name) and "'" not in name else f'"{name}"'


def starts_locator(command: Sequence[object], subcommand: str) -> bool:
    """Whether a registered command is `locator SUBCOMMAND`, from whichever copy of it."""
    names = [re.split(r"[/\\]", str(word))[-1].removesuffix(".exe") for word in command]
    return "locator" in names and subcommand in names[names.index("locator") :]
