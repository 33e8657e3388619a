"""A real git repository to test in."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

# After a commit, git would start its maintenance, which may still be changing .git while the test looks.
_SETTINGS = "[user]\n\tname = Dev\n\temail = dev@example.com\n[maintenance]\n\tauto = false\n"


@dataclass
class Repo:
    root: Path

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        repo = cls(root.resolve())
        repo.git("init", "-q")
        (root / ".git" / "HEAD").write_bytes(b"ref: refs/heads/main\n")  # `init -b` needs git 2.28.
        with (root / ".git" / "config").open("a") as config:
            config.write(_SETTINGS)
        return repo

    def git(self, *args, when=None):
        dates = {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when} if when else {}
        run = subprocess.run(
            ["git", *map(str, args)], cwd=self.root, env=os.environ | dates, capture_output=True, text=True
        )
        assert run.returncode == 0, run.stderr
        return run.stdout.strip()

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def commit(self, message, files=None, *, when=None):
        """Writes `files`, commits everything and returns the hash."""
        for path, content in (files or {}).items():
            self.write(path, content)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, when=when)
        return self.git("rev-parse", "HEAD")


def remove_tree(folder):
    """Git's objects are read-only, and Windows deletes no such file."""
    for file in folder.rglob("*"):
        file.chmod(0o700)
    shutil.rmtree(folder)
