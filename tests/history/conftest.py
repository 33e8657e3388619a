import json
import re
import uuid
from datetime import UTC, datetime

import pytest

from locator import Project


class Clock:
    """Shared by commits and conversations, so that a test reads in the order in which things happen."""

    def __init__(self):
        self.now = datetime(2025, 3, 3, 9, tzinfo=UTC).timestamp()
        self._ids = 0

    def tick(self, seconds=20):
        self.now += seconds
        return datetime.fromtimestamp(self.now, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def new_id(self):
        """Not random, so that a failure can be repeated."""
        self._ids += 1
        return uuid.uuid5(uuid.NAMESPACE_OID, str(self._ids))


class Agent:
    """Works in a repository and keeps a transcript, as Claude Code does."""

    def __init__(self, repo, home, clock):
        self.repo, self.clock, self.id = repo, clock, str(clock.new_id())
        self.file = (
            home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repo.root)) / f"{self.id}.jsonl"
        )
        self.file.parent.mkdir(parents=True, exist_ok=True)

    def asked(self, text):
        return self._line("user", text)

    def says(self, text):
        return self._line("assistant", [{"type": "text", "text": text}])

    def calls(self, tool, arguments, output="done", *, failed=False):
        call = f"toolu_{self.clock.new_id().hex}"
        self._line("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        output = output() if callable(output) else output
        return self._line(
            "user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}]
        )

    def writes(self, path, text):
        return self.calls("Write", {"file_path": str(self.repo.write(path, text)), "content": text})

    def edits(self, path, old, new):
        text = (self.repo.root / path).read_text()
        assert old in text
        file = self.repo.write(path, text.replace(old, new))
        return self.calls("Edit", {"file_path": str(file), "old_string": old, "new_string": new})

    def commits(self, message, *, quiet=False):
        def commit():
            sha = self.repo.commit(message, when=self.clock.tick(1))
            return "" if quiet else f"[main {sha[:7]}] {message}\n 1 file changed"

        self.calls("Bash", {"command": f'git add -A && git commit {"-q " * quiet}-m "{message}"'}, commit)
        return self.repo.git("rev-parse", "HEAD")

    def _line(self, role, content):
        envelope = {
            "type": role,
            "uuid": str(self.clock.new_id()),
            "sessionId": self.id,
            "cwd": str(self.repo.root),
        }
        record = envelope | {"timestamp": self.clock.tick(), "message": {"role": role, "content": content}}
        with self.file.open("a") as transcript:
            transcript.write(json.dumps(record) + "\n")
        return self


@pytest.fixture(autouse=True)
def fixed_dates(home, monkeypatch):
    """For commits that are given no time: their hashes and order must not depend on the machine's speed."""
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2027-01-01T00:00:00Z")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def agent(repo, home, clock):
    """Starts a conversation, in `repo` or another."""
    return lambda where=repo: Agent(where, home, clock)


@pytest.fixture
def commit(repo, clock):
    """A person's commit."""
    return lambda message, files=None: repo.commit(message, files, when=clock.tick())


@pytest.fixture
def project(repo):
    return Project(repo.root)


@pytest.fixture
def origin(repo, project):
    """The commit story of the one line of a file that holds some text."""

    def find(path, text):
        lines = (repo.root / path).read_text().split("\n")
        (number,) = (n for n, line in enumerate(lines, 1) if text in line)
        (story,) = project.why(f"{path}:{number}").commits
        return story

    return find
