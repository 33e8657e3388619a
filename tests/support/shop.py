"""The repository behind the sample transcripts, rebuilt with the very hashes that they record."""

from dataclasses import dataclass

from tests.support.repo import Repo
from tests.support.samples import MORE_MADE_UP, install_sample

BEFORE = """\
import urllib.request


def fetch(url):
    with urllib.request.urlopen(url, timeout=10) as response:
        return response.read()
"""
CLIENT = """\
import random
import time
import urllib.request


def backoff_delay(attempt, base=0.5, cap=30.0):
    return random.uniform(0, min(cap, base * 2**attempt))


def fetch(url, attempts=5):
    for attempt in range(attempts):
        try:
            with urllib.request.urlopen(url, timeout=10) as response:
                return response.read()
        except OSError:
            if attempt == attempts - 1:
                raise
            time.sleep(backoff_delay(attempt))
"""
TEST = """\
from client import backoff_delay


def test_delay_never_exceeds_cap():
    assert all(0 <= backoff_delay(n) <= 30.0 for n in range(20))
"""
SUBJECT = "Retry fetch with jittered backoff"
REQUEST = "The inventory API drops requests under load."
"""Part of what the user asked."""
REASON = "With a fixed delay, every checkout worker would retry at the same moment"
"""Part of what the agent said at its edit."""
JITTER_LINE = 7
"""A line of client.py that the agent wrote."""
OLD_LINE = 13
"""A line of client.py that the agent only re-indented."""

# By run: the sample that holds it, its commit and the commit's time.
RUNS = {
    "claude": ("claude", "a066885d9d4e96ecc99e36072840442fef577a44", "2026-12-25T09:34:15Z"),
    "codex": ("codex", "7df169ec290186d8fa3fa2383fcc290217780c7c", "2026-12-25T09:36:25Z"),
    "codex-gpt-5.5": ("codex", "5345dc78a456d667110c7ecb60a1198f62054c7c", "2026-12-25T09:36:16Z"),
    "opencode": ("opencode", "6a8eabc7f19313449942b22dcdeb4c6016f29363", "2026-12-25T09:38:08Z"),
    "pi": ("pi", "52dec17f78d08015cefcd83f6772c0634f52d6e0", "2026-12-25T09:42:50Z"),
    "pi-0.73": ("pi-0.73", "be7a0d10c88bee0c6c4731ae7a99feac0f9865a9", "2026-12-25T09:39:50Z"),
    "gemini": ("gemini", "4e1c44a2eaa8093acce0d447f6a8c0738375b576", "2026-12-25T09:40:09Z"),
    "copilot": ("copilot", "a186d4309768a0ed6634f48a578354e187e43191", "2026-12-29T03:49:07Z"),
    "cline": ("cline", "36c0542f514e3f09d98b392b0eff16ac4258bfb6", "2026-12-29T03:54:12Z"),
    "qwen": ("qwen", "853e5509ccf3d66a4d1e5b9d1bcf827672ce48f2", "2026-12-29T03:49:22Z"),
    "droid": ("droid", "e4aabd252bc4e82a6b468739679d878f78ba95bf", "2026-12-29T03:53:30Z"),
    "aider": ("aider", "db2b69c26efb6fe7dc32eda858a17a8921bd1467", "2026-12-29T03:57:29Z"),
}
RUNS |= {name: (name, *RUNS["claude"][1:]) for name in MORE_MADE_UP}
_CO_AUTHORS = {
    "qwen": "\n\nCo-authored-by: Qwen-Coder <qwen-coder@alibabacloud.com>",
    "aider": "\n\nCo-authored-by: aider (openai/mock-1) <aider@aider.chat>",
}
CLAUDE_SESSION = "bf09dc9f-f777-4d68-8c9d-e5fd947d1cf3"


@dataclass
class Shop:
    repo: Repo
    first: str
    """The commit before the agent's."""
    sha: str | None
    transcripts: list


def build_shop(repo, home, run="claude", *, commit=True, transcripts=True):
    """Fills an empty `repo`, and puts the agent's transcripts where it keeps them under `home`."""
    sample, sha, when = RUNS[run]
    first = repo.commit("Add inventory client", {"client.py": BEFORE}, when="2025-01-01T00:00:00Z")
    repo.write("client.py", CLIENT)
    repo.write("test_client.py", TEST)
    if commit:
        assert repo.commit(SUBJECT + _CO_AUTHORS.get(run, ""), when=when) == sha
    files = install_sample(sample, home, repo.root) if transcripts else []
    return Shop(repo, first, sha if commit else None, files)
