"""Made-up conversations, written as Claude Code would write them."""

import json
import re
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2025, 3, 3, 9, tzinfo=UTC)


class Talk:
    """Each method appends to the transcript at once, and returns the conversation."""

    def __init__(self, cwd, name="one", *, folder=None, start=START):
        self.id = str(uuid.uuid5(uuid.NAMESPACE_URL, name))
        self.cwd, self.time, self.count = str(cwd), start, 0
        folder = folder or Path.home() / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", self.cwd)
        folder.mkdir(parents=True, exist_ok=True)
        self.file = folder / f"{self.id}.jsonl"

    def user(self, text, **extra):
        return self._line("user", text, **extra)

    def agent(self, text, **extra):
        return self._line("assistant", [{"type": "text", "text": text}], **extra)

    def call(self, tool, **arguments):
        self.call_id = f"toolu_{self.id[:8]}_{self.count}"
        return self._line(
            "assistant", [{"type": "tool_use", "id": self.call_id, "name": tool, "input": arguments}]
        )

    def result(self, output, *, ok=True):
        part = {"type": "tool_result", "tool_use_id": self.call_id, "content": output, "is_error": not ok}
        return self._line("user", [part])

    def run(self, command, output="", *, ok=True):
        return self.call("Bash", command=command).result(output, ok=ok)

    def edit(self, path, old, new, *, ok=True):
        file = path if re.match(r"/|\w:", path) else f"{self.cwd}/{path}"
        return self.call("Edit", file_path=file, old_string=old, new_string=new).result("Done.", ok=ok)

    def resumed(self, name):
        """A new session that begins with a copy of this one."""
        other = Talk(self.cwd, name, folder=self.file.parent, start=self.time + timedelta(hours=1))
        other.file.write_text(
            self.file.read_text().replace(f'"sessionId": "{self.id}"', f'"sessionId": "{other.id}"')
        )
        return other

    def _line(self, role, content, **extra):
        self.count += 1
        self.time += timedelta(seconds=10)
        record = {
            "type": role,
            "sessionId": self.id,
            "uuid": str(uuid.uuid5(uuid.UUID(self.id), str(self.count))),
            "cwd": self.cwd,
            "timestamp": self.time.isoformat(),
            "message": {"role": role, "content": content},
        }
        with self.file.open("a") as out:
            out.write(json.dumps(record | extra) + "\n")
        return self


def files_holding(text, *folders):
    """Every file under the folders whose bytes hold the text, in any case."""
    files = [file for folder in folders for file in Path(folder).rglob("*") if file.is_file()]
    return [file for file in files if text.lower().encode() in file.read_bytes().lower()]
