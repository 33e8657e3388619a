"""The installed `locator view` and `locator serve` as child processes, and a project worth looking at."""

import os
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from html.parser import HTMLParser

from locator import Project
from locator.memory.actor import Actor
from tests.support import shop
from tests.support.cli import LOCATOR
from tests.support.talk import Talk

DECISION = "Retries use full jitter, never a fixed delay"
PROPOSAL = "Never retry a 4xx response, except 429"
LESSON = "Patch time.sleep in retry tests, or the suite takes minutes"
STALE = "fetch() retries every OSError"
SECOND_REQUEST = (
    "A missing SKU takes 20 seconds to fail at checkout. Stop retrying errors that cannot succeed."
)

_OLD_HANDLER = "        except OSError:\n            if attempt == attempts - 1:\n"
_NEW_HANDLER = (
    "        except OSError as error:\n            if attempt == attempts - 1 or not worth_retrying(error):\n"
)
_HELPER = '''\
def worth_retrying(error):
    """A client error would only fail again, unless we were told to slow down."""
    if isinstance(error, urllib.error.HTTPError):
        return error.code == 429 or error.code >= 500
    return True


def fetch(url, attempts=5):
'''
_SIGNATURE = "def fetch(url, attempts=5):\n"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, *names):
        return [one[name] for _, one in self.tags for name in names if one.get(name)]


@contextmanager
def running(root, *args):
    """Yields the address that it prints. It must stop cleanly on Ctrl+C, having logged no failure."""
    # Windows sends Ctrl+C only to all of a console, the tests included, so there the server is just ended.
    stop, code = (signal.SIGTERM, 1) if os.name == "nt" else (signal.SIGINT, 0)
    with tempfile.TemporaryFile("w+") as log:
        command = [LOCATOR, *map(str, args)]
        with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=log, text=True) as server:
            try:
                address = server.stdout.readline().strip()
                assert address.startswith(("http://", "https://")), (log.seek(0), log.read())
                yield address
            finally:
                server.send_signal(stop)
                try:
                    server.wait(60)
                finally:
                    server.kill()
        log.seek(0)
        logged = log.read()
        assert server.returncode == code and "Traceback" not in logged, logged


@dataclass
class Showcase:
    project: Project
    sha: str
    decision: str
    stale: str
    proposal: str


def build_showcase(repo, home):
    """The sample shop, with a second conversation and a memory in each state."""
    sha = shop.build_shop(repo, home).sha
    project, agent = Project(repo.root), Actor("claude", session=shop.CLAUDE_SESSION)
    why = "Otherwise all checkout workers hit the inventory API at the same moment."
    made = project.remember("decision", DECISION, why=why, at=["backoff_delay"], tags=["retry"], actor=agent)
    project.accept(made.memory.version)
    stale = project.remember("fact", STALE, at=["fetch"], tags=["retry"])
    project.remember("lesson", LESSON, tags=["retry"])

    talk = Talk(repo.root, "client errors", start=datetime(2026, 12, 25, 10, 5, tzinfo=UTC))
    talk.user(SECOND_REQUEST).run("grep -n except client.py", "15:        except OSError:")
    talk.agent(
        "`HTTPError` is an `OSError`, so a 404 is retried five times. A client error would only fail again, "
        "so I will retry just 429, 5xx and network failures."
    )
    talk.edit("client.py", _SIGNATURE, _HELPER).edit("client.py", _OLD_HANDLER, _NEW_HANDLER)
    talk.run("pytest -q", "1 passed in 0.02s").agent("A missing SKU now fails at once. The tests pass.")
    text = shop.CLIENT.replace(_SIGNATURE, _HELPER).replace(_OLD_HANDLER, _NEW_HANDLER)
    repo.commit("Stop retrying client errors", {"client.py": text}, when="2026-12-25T10:09:00Z")
    proposal = project.remember(
        "decision",
        PROPOSAL,
        why="A client error would only fail again, and checkout waits meanwhile.",
        at=["worth_retrying"],
        actor=Actor("claude", session=talk.id),
    )
    project.index(vectors=False)
    return Showcase(project, sha, made.memory.id, stale.memory.id, proposal.memory.version)
