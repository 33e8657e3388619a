"""The skills and plugin files that `install` copies, made to call locator by its full path."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from locator.agents.launcher import shell_line

MARK = "managed-by: locator"
"""In every such file, so that one is known for ours even where no receipt is."""

_IN_WHEEL = Path(__file__).parent / "data"
_SOURCE = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2]


def skills(command: Sequence[str]) -> dict[str, str]:
    """Each skill's text, by its path below a skills folder."""
    line = shell_line(command)
    return {
        f"{file.parent.name}/{file.name}": re.sub(
            "`locator(?= )", lambda _: f"`{line}", file.read_text("utf-8")
        )
        for file in sorted(_SOURCE.glob("skills/*/SKILL.md"))
    }


def codex_policies() -> dict[str, str]:
    """Codex's way to say that a skill loads only when it is called, by path below a skills folder."""
    folder = _SOURCE / "skills"
    files = sorted(folder.glob("*/agents/openai.yaml"))
    return {file.relative_to(folder).as_posix(): file.read_text("utf-8") for file in files}


def skill_folder(file: Path) -> Path | None:
    """That of the skill which an installed file is part of."""
    return {"SKILL.md": file.parent, "openai.yaml": file.parent.parent}.get(file.name)


def plugin_file(path: str, command: Sequence[str]) -> str:
    """A file below plugins/. A list of strings is written alike in JSON, JavaScript and Python."""
    text = (_SOURCE / "plugins" / path).read_text("utf-8")
    return text.replace('LOCATOR = ["locator"]', f"LOCATOR = {json.dumps(command, ensure_ascii=False)}")
