"""Pins a release. Run it once, on the released commit: `python -m tests.release.freeze`.

It writes fixtures/VERSION/, which the tests find by themselves and which is never written again.
"""

import json
import os
import shutil
import tarfile
from datetime import UTC, datetime
from pathlib import Path

import locator
from tests.release import machine
from tests.release.answers import answer_shapes, stored_answers
from tests.release.surface import surface
from tests.support.cli import Cli
from tests.support.environment import bare_environment
from tests.support.repo import Repo
from tests.support.talk import Talk

LONG_AGO = datetime(2023, 5, 1, tzinfo=UTC)
RETRY = """\
import random


def backoff_delay(attempt: int, cap: float = 30.0) -> float:
    ceiling: float = min(cap, 2**attempt)
    return random.uniform(0, ceiling)
"""
ACCOUNTS = """\
def upgrade_login(user, hashed_v2):
    password = hashed_v2
    user.store(password)
    return user
"""


def become(home):
    os.environ.clear()
    os.environ.update(bare_environment(home), LOCATOR_DATA_DIR=str(home / "data"))


def converse(repo):
    """Returns the conversation that is to be forgotten whole."""
    repo.commit("Add logins", {"accounts.py": ACCOUNTS, "retry.py": ""}, when="2025-03-01T09:00:00Z")
    kept = Talk(repo.root, "kept").user("Clients all retry at the same moment after an outage. Spread them.")
    kept.agent("I will use full jitter, because a fixed delay keeps the clients in step.")
    kept.edit("retry.py", "", RETRY).run("pytest -q", "4 passed")
    kept.user(f"The staging door code is {machine.FORGOTTEN['text']}, if you need it. Größe: 30 s.")
    kept.user(f"Unrelated: my {machine.FORGOTTEN['turn']} is for sale.").agent("The delay is capped.")
    repo.commit("Spread retries with jitter", {"retry.py": RETRY}, when="2025-03-03T09:05:00Z")
    old = Talk(repo.root, "old", start=LONG_AGO).user(f"Catalogue the {machine.FORGOTTEN['before']}.")
    title = {"type": "custom-title", "customTitle": machine.FORGOTTEN["title"], "sessionId": old.id}
    with old.file.open("a") as transcript:
        transcript.write(json.dumps(title) + "\n")
    return Talk(repo.root, "dropped").user(f"Price the {machine.FORGOTTEN['session']}.").agent("Done.")


def remember(cli):
    """Returns the id of the memory that is to be forgotten."""

    def saved(*args, **options):
        return cli.json("remember", *args, **options)["memory"]["id"]

    jitter = saved("decision", "Retries use jitter", "--at", "backoff_delay", "--tag", "network")
    cli("memory", "edit", jitter, "Retries use full jitter", "--why", "A fixed delay keeps clients in step")
    cli("memory", "verify", jitter)
    saved("decision", "Logins are rehashed on first use", "--at", "upgrade_login", "--key", "rehash")
    saved("note", "The cap is in seconds", "--at", "retry.py:5", "--trigger", "timeout", "--pin")
    saved("note", f"Reception knows the door code {machine.FORGOTTEN['text']}")
    cli("memory", "done", saved("task", "Cap the delay"))
    saved("lesson", "Patch sleep in tests of retries", env={"CLAUDECODE": "1"})
    cli("review", "reject", saved("decision", "Never give up on a request", env={"CLAUDECODE": "1"}))
    cli("memory", "global", "on")
    saved("lesson", "Write dates in ISO 8601", "--global")
    cli("doc", "add", "guide.md")
    return saved("note", f"Order a new {machine.FORGOTTEN['memory']}")


def teammate(repo, remote):
    """Publishes a conversation, and forgets an older one by age."""
    become(machine.WRITTEN_AT / "teammate")
    clone = Repo(machine.WRITTEN_AT / "teammate" / "shop")
    repo.git("clone", "-q", ".", clone.root)
    clone.git("config", "user.name", "Teammate")
    clone.git("config", "user.email", "teammate@example.com")
    Talk(clone.root, "theirs").user("Invoices round half to even.").agent("I will keep that rounding.")
    Talk(clone.root, "their old", start=LONG_AGO).user(f"Sell the {machine.FORGOTTEN['their-before']}.")
    cli = Cli(clone.root)
    cli("sync", remote, "--conversations", "all", "--no-vectors", "--yes")
    cli("forget", "--before", "2023-12-01", "--yes")
    cli("sync", "--yes")


def use(folder):
    """A few days of work. Returns what the tests need to know of it."""
    become(folder / "home")
    repo = Repo.create(folder / "shop")
    shutil.rmtree(repo.root / ".git" / "hooks", ignore_errors=True)
    repo.git("remote", "add", "origin", machine.ORIGIN)
    repo.write("guide.md", "# Releasing\n\nTag the commit, then publish the wheel.\n")
    dropped, cli = converse(repo), Cli(repo.root)
    teammate(repo, folder / "remote")
    become(folder / "home")
    memory = remember(cli)
    cli("sync", folder / "remote", "--conversations", "all", "--no-vectors", "--yes")
    cli("export", folder / "older.jsonl")
    turn = cli.json("recall", machine.FORGOTTEN["turn"])["results"][0]["id"]
    cli("forget", dropped.id, turn, memory, "--before", "2024-01-01", "--yes")
    cli("forget", "--text", "--yes", input=machine.FORGOTTEN["text"])
    cli("sync", "--yes")
    cli("index", "--no-vectors")
    token = cli.json("serve", "token", "add", "Teammate")["token"]
    cli("export", folder / "export.jsonl")
    shutil.move(dropped.file.parent, folder / "transcripts")
    shutil.move(folder / "home" / "data", folder / "data")
    return {"project": locator.Project(repo.root).workspace.known_project_id(), "token": token}


def without_owner(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


def write_json(file, value):
    """One line for each key, so that a search shows a whole entry."""
    lines = [f"{json.dumps(key)}: {json.dumps(value[key], ensure_ascii=False)}" for key in sorted(value)]
    file.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def freeze(release):
    folder = machine.WRITTEN_AT
    folder.mkdir()
    try:
        release.mkdir(parents=True)
        known = use(folder)
        with tarfile.open(release / machine.ARCHIVE, "w:xz") as archive:
            for name in ("shop", "data", "transcripts", "remote", "older.jsonl", "export.jsonl"):
                archive.add(folder / name, name, filter=without_owner)
        shutil.rmtree(folder)
        become(folder / "home")
        restored = machine.restore(release, folder)
        write_json(release / "stored.json", known | stored_answers(restored.cli))
        write_json(release / "surface.json", surface(locator.Project(restored.root)))
        write_json(release / "answers.json", answer_shapes(restored))
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    freeze(Path(__file__).parent / "fixtures" / locator.__version__)
