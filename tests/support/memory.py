"""What the tests of memory share."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path

from locator.memory.actor import Actor

CODEX = Actor("codex")
CLIENT = '''import random


def backoff_delay(attempt, base=0.5, cap=30):
    """How long to wait."""
    ceiling = min(cap, base * 2**attempt)
    return random.uniform(0, ceiling)


class Inventory:
    def fetch(self, url):
        for attempt in range(5):
            response = self.session.get(url, headers={'accept': 'text/json'})
            if response.ok:
                return response
        raise TimeoutError(url)
'''


def texts(answer):
    return [one.text for one in (answer.memories if hasattr(answer, "memories") else answer.results)]


def files_holding(folder, text):
    return [file for file in Path(folder).rglob("*") if file.is_file() and text.encode() in file.read_bytes()]


def converse(project, folder, session, *turns, agent="codex"):
    """Imports a conversation held just now. A turn is (role, text), or ("ran", command, ok)."""
    lines = []
    for number, (role, text, *ok) in enumerate(turns):
        when = datetime.fromtimestamp(time.time() - 60 + number, UTC).isoformat()
        line = {
            "agent": agent,
            "session": session,
            "id": str(number),
            "time": when,
            "role": role,
            "text": text,
        }
        if role == "ran":
            call = {
                "kind": "call",
                "tool": "shell",
                "shell": True,
                "text": text,
                "call_id": f"{session}{number}",
            }
            result = {"kind": "result", "text": "output", "call_id": call["call_id"], "ok": ok[0]}
            line |= {"role": "assistant", "text": "", "blocks": [call, result]}
        lines.append(json.dumps(line))
    file = folder / f"{session}.jsonl"
    file.write_text("\n".join(lines) + "\n")
    project.import_sessions(file)
