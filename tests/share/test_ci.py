"""The GitHub Action, run step by step on fresh shallow clones; and the pre-commit hook."""

import json
import os
import re
import shlex
import shutil
import subprocess

from ruamel.yaml import YAML

from tests.support import needs
from tests.support.machines import files_in
from tests.support.shop import CLIENT
from tests.support.talk import files_holding
from tests.support.tools import CHECKOUT, conda_tool

FOLDER = CHECKOUT / "plugins" / "github-action"
ACTION = YAML(typ="safe").load(FOLDER / "action.yml")
UNCAPPED = CLIENT.replace("min(cap, base * 2**attempt)", "base * 2**attempt")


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


def run_action(runner, cache, **given):
    """Gives the exit code and each step's output. A copy with new file times stands in for GitHub's cache."""
    temp = runner.home.parent / "temp"
    temp.mkdir()
    values = {f"inputs.{name}": one["default"] for name, one in ACTION["inputs"].items()}
    values |= {f"inputs.{name}": str(value) for name, value in {"install": "false", **given}.items()}
    values |= {"runner.temp": str(temp), "steps.restore.outputs.cache-hit": ""}
    env = os.environ | runner.env | {"RUNNER_TEMP": str(temp), "GITHUB_ENV": str(temp / "env")}
    (temp / "env").touch()

    def filled(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: values[found[1]], text)

    outputs = {}
    for step in ACTION["runs"]["steps"]:
        if "if" in step:
            name, sign, value = shlex.split(step["if"])
            if (values[name] == value) != (sign == "=="):
                continue
        if "run" not in step:
            path = filled(step["with"]["path"])
            source, target = (cache, path) if "restore" in step["uses"] else (path, cache)
            if os.path.exists(source):
                shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
            continue
        run = subprocess.run(
            [needs.program("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=runner.repo.root / filled(step.get("working-directory", ".")),
            env=env | {name: filled(value) for name, value in step.get("env", {}).items()},
            capture_output=True,
            text=True,
        )
        outputs[step["name"]] = run.stdout + run.stderr
        if run.returncode:
            break
        env |= dict(line.split("=", 1) for line in (temp / "env").read_text().splitlines())
    return run.returncode, outputs


def test_the_action_passes_and_then_fails(ann, origin, machine, drive, tmp_path):
    ann.talk().user("A conversation on quokkaberry")
    ann.remember("decision", "Cap the delay, says the zeppelin", at=["backoff_delay"])
    ann.push(drive, conversations="all")
    remote, cache = files_in(drive), tmp_path / "cache"

    base = origin.git("rev-parse", "HEAD")
    origin.commit("Say more", {"README.md": "# Shop\n\nIt sells things.\n"})
    code, outputs = run_action(machine("first", "--depth=1"), cache, remote=drive, base=base)
    assert (code, outputs["Check"]) == (0, "OK: 1 anchored memory checked.\n")
    assert "(2 files parsed now)" in outputs["Update the index"]

    base = origin.git("rev-parse", "HEAD")
    origin.commit("Drop the cap", {"client.py": UNCAPPED})
    code, outputs = run_action(machine("second", "--depth=1"), cache, remote=drive, base=base)
    assert code == 1 and outputs["Check"].startswith("::error file=client.py,line=6,")
    assert re.search(r"\(1 files? parsed now", outputs["Update the index"]), "only what changed"

    assert files_in(drive) == remote
    assert files_holding("backoff_delay", cache)
    assert not files_holding("quokkaberry", cache) and not files_holding("zeppelin", cache)

    code, outputs = run_action(machine("third", "--depth=1"), cache, remote=tmp_path / "missing", base="")
    assert code == 2 and "no shared memory" in outputs["Pull memory"]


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
