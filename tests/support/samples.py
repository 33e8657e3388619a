"""Real transcripts of one small task, laid out where each agent keeps its own.

In each the user asks for retries in `fetch()`. The agent explains why it chose full jitter, edits
client.py, writes test_client.py and commits. Most samples also hold a fork, a subagent and a compaction.
"""

import hashlib
import json
import re
import sqlite3
import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "sessions" / "fixtures"
RECORDED_ROOT = "/home/dev/shop"
SAMPLES = ("claude", "codex", "opencode", "pi", "pi-0.73", "gemini")
"""Recorded from the real agents. These have hooks.jsonl too."""
MADE_UP = ("hermes", "cursor")
"""The task in their formats: saved by Hermes's own storage code, and made up for Cursor."""
MORE = ("copilot", "cline", "qwen", "droid", "aider")
"""Recorded from the real agents too, without their system prompts. They hold no fork and no compaction."""
MORE_MADE_UP = ("copilot-vscode", "cline-extension", "roo", "specstory")
"""Made up, after public files and the agents' source."""
IN_PROJECT = ("aider", "specstory")

_APPLICATIONS = {"win32": "AppData/Roaming", "darwin": "Library/Application Support"}.get(
    sys.platform, ".config"
)
_PLACES = {
    "claude": ".claude",
    "codex": ".codex",
    "opencode": ".local/share/opencode",
    "pi": ".pi/agent",
    "pi-0.73": ".pi/agent",
    "gemini": ".gemini",
    "hermes": "AppData/Local/hermes" if sys.platform == "win32" else ".hermes",
    "cursor": ".cursor",
    "copilot": ".copilot",
    "cline": ".cline",
    "qwen": ".qwen",
    "droid": ".factory",
    "copilot-vscode": f"{_APPLICATIONS}/Code/User",
    "cline-extension": f"{_APPLICATIONS}/Code/User/globalStorage/saoudrizwan.claude-dev",
    "roo": f"{_APPLICATIONS}/Cursor/User/globalStorage/rooveterinaryinc.roo-cline",
}
_TRANSCRIPTS = (".jsonl", ".db", ".md", ".messages.json", "api_conversation_history.json")
_NOT_INSTALLED = {"hooks.jsonl", "resumed-tail.jsonl", "export.json"}


def sample_text(agent, name, root):
    """A file of the sample, such as hooks.jsonl, as if it had been recorded in `root`."""
    text = (FIXTURES / agent / name).read_text(encoding="utf-8")
    if name.endswith(".project_root"):
        return str(root)
    if agent == "aider":  # It records local times.
        text = re.sub(r"2026-12-29 \d\d:\d\d:\d\d", _local_time, text)
    # Paths stand both in JSON and in JSON inside JSON, and forward slashes need no escape in either.
    text = text.replace(RECORDED_ROOT, json.dumps(Path(root).as_posix(), ensure_ascii=False)[1:-1])
    return text.replace(_project_hash(RECORDED_ROOT), _project_hash(root))


def install_sample(agent, home, root):
    """Writes the sample into `home`, as if the agent had worked in `root`. Returns the transcripts' paths."""
    place = Path(root) if agent in IN_PROJECT else Path(home) / _PLACES[agent]
    written = []
    for file in sorted((FIXTURES / agent).rglob("*")):
        if file.is_dir() or file.name in _NOT_INSTALLED:
            continue
        name = file.relative_to(FIXTURES / agent).as_posix()
        target = place / name.replace("home-dev-shop", _folder_name(agent, root))
        target.parent.mkdir(parents=True, exist_ok=True)
        text = sample_text(agent, name, root)
        if target.suffix == ".sql":
            target = target.with_suffix(".db")
            with closing(sqlite3.connect(target)) as database:
                database.executescript(text)
        else:
            target.write_bytes(text.encode())
        written.append(target)
    return [path for path in written if path.name.endswith(_TRANSCRIPTS)]


def _local_time(utc):
    return f"{datetime.fromisoformat(utc[0] + 'Z').astimezone():%Y-%m-%d %H:%M:%S}"


def _folder_name(agent, root):
    return re.sub(
        r"[^A-Za-z0-9]" if agent in ("claude", "cursor", "qwen") else r"[/\\:]", "-", str(root).lstrip("/")
    )


def _project_hash(root):
    return hashlib.sha256(str(root).encode()).hexdigest()
