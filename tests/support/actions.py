"""Runs the GitHub Action's steps as a runner does."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml import YAML

from tests.support import needs
from tests.support.tools import CHECKOUT

FOLDER = CHECKOUT / "plugins" / "github-action"
ACTION = YAML(typ="safe").load(FOLDER / "action.yml")


@dataclass
class Job:
    code: int
    outputs: dict
    """By the step's name."""
    summary: str

    @property
    def log(self):
        return "".join(self.outputs.values())


def run_action(runner, cache=None, *, pull_request=None, env=None, **given):
    """`given` are inputs. A copy with new file times stands in for GitHub's cache."""
    needs.not_wine("pipelines in Git Bash, which hang in Wine 8")
    temp = Path(tempfile.mkdtemp(dir=runner.home.parent))
    files = {name: temp / name for name in ("ENV", "PATH", "OUTPUT", "STEP_SUMMARY", "EVENT_PATH")}
    for file in files.values():
        file.touch()
    files["EVENT_PATH"].write_text(json.dumps({"pull_request": pull_request} if pull_request else {}))
    env = os.environ | runner.env | (env or {}) | {f"GITHUB_{name}": str(at) for name, at in files.items()}
    env |= {"RUNNER_TEMP": str(temp), "GITHUB_ACTION_PATH": str(FOLDER)}
    values = {"runner.temp": str(temp), "github.token": "write"}
    for end in ("base", "head") if pull_request else ():
        values[f"github.event.pull_request.{end}.sha"] = pull_request[end]["sha"]

    def value(expression):
        def term(found):
            return repr(found[0].strip("'") if found[0][0] == "'" else values.get(found[0], ""))

        python = re.sub(r"'[^']*'|[\w.-]+", term, expression).replace("&&", "and").replace("||", "or")
        return json.dumps(result) if isinstance(result := eval(python), bool) else result

    def filled(text):
        return re.sub(r"\$\{\{ (.+?) \}\}", lambda found: value(found[1]), text)

    values |= {f"inputs.{name}": filled(one["default"]) for name, one in ACTION["inputs"].items()}
    values |= {f"inputs.{k.replace('_', '-')}": str(v) for k, v in {"install": "false", **given}.items()}
    outputs = {}
    for step in ACTION["runs"]["steps"]:
        if "if" in step and value(step["if"]) != "true":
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
            env=env | {name: filled(text) for name, text in step.get("env", {}).items()},
            capture_output=True,
            text=True,
        )
        outputs[step["name"]] = run.stdout + run.stderr
        if run.returncode:
            break
        env |= _assignments(files["ENV"])
        values |= {f"steps.{step.get('id')}.outputs.{k}": v for k, v in _assignments(files["OUTPUT"]).items()}
    return Job(run.returncode, outputs, files["STEP_SUMMARY"].read_text())


def _assignments(file):
    return dict(line.split("=", 1) for line in file.read_text().splitlines())
