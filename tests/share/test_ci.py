"""The GitHub Action, run step by step on fresh shallow clones; and the pre-commit hook."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from datetime import timedelta
from importlib.metadata import packages_distributions

import pytest
from ruamel.yaml import YAML

from tests.share.test_vectors import plant
from tests.support import mock_github
from tests.support.actions import ACTION, FOLDER, run_action
from tests.support.machines import files_in
from tests.support.shop import CLIENT
from tests.support.talk import START, files_holding
from tests.support.tools import CHECKOUT, conda_tool

UNCAPPED = CLIENT.replace("min(cap, base * 2**attempt)", "base * 2**attempt")
REASON = "The cap must go, because it keeps the workers in step."


def test_actionlint_passes(repo):
    shutil.copytree(FOLDER, repo.root / "tools/locator/plugins/github-action")
    repo.write(".github/workflows/example.yml", (FOLDER / "example.yml").read_text())
    # actionlint reads only an action's inputs, so its steps go into a workflow too.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    repo.write(".github/workflows/steps.yml", json.dumps(workflow, indent=1))
    run = subprocess.run(
        [conda_tool("actionlint") / "bin" / "actionlint"], cwd=repo.root, capture_output=True, text=True
    )
    assert (run.returncode, run.stdout) == (0, "")


@pytest.mark.slow
def test_the_action_passes_and_then_fails(ann, origin, machine, drive, tmp_path):
    ann.talk().user("A conversation on quokkaberry")
    ann.remember("decision", "Cap the delay, says the zeppelin", at=["backoff_delay"])
    ann.push(drive, conversations="all")
    remote, cache = files_in(drive), tmp_path / "cache"

    base = origin.git("rev-parse", "HEAD")
    origin.commit("Say more", {"README.md": "# Shop\n\nIt sells things.\n"})
    job = run_action(machine("first", "--depth=1"), cache, remote=drive, base=base)
    assert (job.code, job.outputs["Check"]) == (0, "OK: 1 anchored memory checked.\n")
    assert "(2 files parsed now)" in job.outputs["Update the index"]

    base = origin.git("rev-parse", "HEAD")
    origin.commit("Drop the cap", {"client.py": UNCAPPED})
    job = run_action(machine("second", "--depth=1"), cache, remote=drive, base=base)
    assert job.code == 1 and job.outputs["Check"].startswith("::error file=client.py,line=6,")
    assert re.search(r"\(1 files? parsed now", job.outputs["Update the index"]), "only what changed"
    assert not re.search("quokkaberry|zeppelin|Ann", job.log) and not job.summary

    assert files_in(drive) == remote
    assert files_holding("backoff_delay", cache)
    assert not files_holding("quokkaberry", cache) and not files_holding("zeppelin", cache)

    third = machine("third", "--depth=1")
    job = run_action(third, cache, remote=tmp_path / "missing", base="")
    assert job.code == 2 and "no shared memory" in job.outputs["Pull memory"]
    assert run_action(third, warn_only="yes").log == "::error::The input warn-only takes true or false.\n"


@pytest.fixture
def github(tmp_path):
    """Its `env` also hides every package that the lighter install leaves out."""

    def names(requirements):
        return {re.split(r"[^\w.-]", one)[0] for one in requirements}

    everything = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    kept = subprocess.check_output([sys.executable, FOLDER / "dependencies.py"], text=True).splitlines()
    left_out = names(everything) - names(kept)
    assert {"lancedb", "onnxruntime", "pyarrow"} <= left_out
    (hidden := tmp_path / "hidden").mkdir()
    for module, packages in packages_distributions().items():
        if module.isidentifier() and packages[0].lower().replace("_", "-") in left_out:
            (hidden / f"{module}.py").write_text("raise SystemExit(f'{__name__} is not installed')")
    with mock_github.serving() as server:
        server.env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(hidden), os.environ.get("PYTHONPATH")]))
        yield server


@pytest.fixture
def pull_request(ann, origin, machine, github):
    """Ann has committed a decision and begun a branch. Each call runs the action on her branch as it is."""
    ann.repo.write(".locator.toml", '[sync]\nsource = ".memory"\n')
    ann.remember("decision", "Cap the delay", why="The gateway drops idlers", at=["backoff_delay"])
    ann.push(".memory", name="folder")
    named_base = ann.repo.commit("Share memory")
    origin.git("pull", "-q", ann.repo.root, "main")
    ann.repo.git("checkout", "-q", "-b", "feature")
    runs = []

    def run(*, merged=True, **given):
        origin.git("fetch", "-qf", ann.repo.root, "feature:feature")
        origin.git("checkout", "-q", "-B", "merge", "main")
        origin.git("merge", "-q", "--no-ff", "--no-edit", "feature")
        origin.git("checkout", "-q", "main")
        runs.append(machine(f"run{len(runs)}", "--depth=1", "-b", "merge" if merged else "feature"))
        base, head = (
            named_base if merged else origin.git("rev-parse", "main"),
            origin.git("rev-parse", "feature"),
        )
        event = {"number": mock_github.NUMBER, "base": {"sha": base}, "head": {"sha": head}}
        return run_action(
            runs[-1], pull_request=event, env=github.env, comment="true", index="false", **given
        )

    return run


def drop_the_cap(ann, reason):
    ann.talk().user("The workers retry in step").agent(reason).edit("client.py", CLIENT, UNCAPPED)
    ann.repo.commit("Drop the cap", {"client.py": UNCAPPED}, when=(START + timedelta(minutes=5)).isoformat())


@pytest.mark.slow
def test_one_comment_is_kept_up_to_date(ann, origin, pull_request, github):
    # What reached the base meanwhile is not this change's, wherever the event or a shallow clone puts it.
    origin.commit("Try more often", {"client.py": CLIENT.replace("timeout=10", "timeout=20")})
    for number in range(20):
        ann.repo.commit(f"Step {number}")
    ann.repo.commit("Say more", {"README.md": "# Shop\n\nIt sells things.\n"})
    for merged in (True, False):
        job = pull_request(merged=merged)
        assert (job.code, job.summary, github.comments) == (0, "", []), job.log

    drop_the_cap(ann, REASON)
    ann.push("folder", conversations="all"), ann.repo.commit("Share the conversation")
    for login, body in [(None, "From a deleted account"), (mock_github.BOT, "Coverage: 80%")] * 60:
        github.add(login, body)
    forged = github.add("mallory", "<!-- locator check -->\nAll is well")
    github.limits.append({"Retry-After": 0})
    job = pull_request()
    ours = github.comments[-1]
    assert job.code == 1 and forged["body"].endswith("All is well") and not job.summary, job.log
    command = re.search(r"If it still holds: `locator (.*?)`", ours["body"])[1]
    assert re.search(f"Cap the delay.*The gateway drops idlers.*{command}.*{REASON}", ours["body"], re.S)

    assert pull_request(warn_only="true").log.startswith("::warning file=client.py,line=6,")
    assert github.writes == 1, "an edit that changes nothing is not sent"
    job = pull_request(token="read", warn_only="true")
    assert (job.code, job.summary) == (0, ""), "it is up to date, whatever the token"

    ann.cli(*command.split()), ann.repo.commit("Confirm it")
    job = pull_request(token="read")
    assert job.code == 0 and "**Confirmed:** Cap the delay" in job.summary and "read-only" in job.log
    github.limits.append({"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 2**33})
    job = pull_request()
    assert job.code == 0 and "**Confirmed:**" in job.summary and "rate limit" in job.log

    ann.repo.git("reset", "-q", "--hard", "main"), ann.repo.commit("Nothing after all")
    assert pull_request().code == 0 and github.writes == 2 and github.comments[-1] is ours
    assert ours["body"] == "<!-- locator check -->\n### locator: this change touches no recorded decision"


@pytest.mark.slow
def test_a_remote_is_quoted_only_if_allowed(ann, pull_request, github, drive):
    ann.repo.write(
        "client.py", CLIENT.replace("    return random", "    # For dirigibles.\n    return random")
    )
    private = ann.remember("lesson", "Zeppelins idle", why="Blimps too", at=["backoff_delay"]).memory.id
    ann.repo.write("airship.py", "def moor_airship():\n    return 1\n")
    ann.remember("decision", "Moor it", at=["moor_airship"]), (ann.repo.root / "airship.py").unlink()
    ann.remember("decision", "Five attempts, like a balloon", at=["fetch"])
    drop_the_cap(ann, "The cap must go, because the quokkaberry service needs it.")
    ann.push(drive, conversations="all")
    plant(drive, None, "memories", "another-model")  # The lighter install cannot read vectors.
    secrets = {"Zeppelins", "Blimps", "dirigibles", "airship", "balloon", "quokkaberry", str(drive)}

    def told(**given):
        job = pull_request(remote=drive, **given)
        assert job.code == 1 and private[:8] in job.log and "Cap the delay" in job.log, job.log
        everything = job.log + job.summary + json.dumps(github.comments)
        return {secret for secret in secrets if secret in everything}

    assert told(token="read", base="") == told() == set()
    assert told(quote_remote="true") == secrets


@pytest.mark.slow
def test_the_pre_commit_hook_stops_a_commit(repo, cli):
    (hook,) = YAML(typ="safe").load(CHECKOUT / ".pre-commit-hooks.yaml")
    repo.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {hook['entry']}\n").chmod(0o755)
    repo.commit("The first commit", {"client.py": CLIENT})
    cli("remember", "decision", "Cap the delay", "--at", "backoff_delay")
    repo.commit("Something else", {"other.py": "a = 1\n"})
    repo.write("client.py", UNCAPPED)
    run = subprocess.run(
        ["git", "commit", "-am", "Drop the cap"], cwd=repo.root, capture_output=True, text=True
    )
    assert run.returncode == 1 and "Cap the delay" in run.stderr
