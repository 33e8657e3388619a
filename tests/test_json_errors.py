"""With --json, a failure is one JSON object with `error`, and exit code 2."""

import json

import click
import pytest
from click.testing import CliRunner

from locator import Project
from locator.cli.main import cli as command_line
from tests.support.reference import commands

WITH_JSON = {
    name.removeprefix("locator "): command
    for name, command in commands()
    if any("--json" in one.opts for one in command.params)
}


@pytest.fixture(autouse=True)
def inside(repo, monkeypatch):
    repo.commit("Start", {"client.py": "def fetch():\n    return 1\n"})
    monkeypatch.chdir(repo.root)


def failure(line):
    result = CliRunner().invoke(command_line, line.split())
    answer = json.loads(result.stdout)
    assert result.exit_code == 2 and answer["error"] in result.stderr, line
    return answer


def test_every_command_reports_a_usage_error_and_a_failure():
    assert len(WITH_JSON) > 30
    for name, command in WITH_JSON.items():
        assert "--nonsense" in failure(f"{name} --nonsense --json")["error"]
        assert "Cannot change to nowhere" in failure(f"-C nowhere {name} --json")["error"]
        if any(isinstance(one, click.Argument) and one.required for one in command.params):
            assert "Missing argument" in failure(f"{name} --json")["error"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("lokate fetch --json", "Did you mean"),
        ("--json locate fetch", "--json"),
        ("locate fetch -k many --json", "many"),
        ("review --json accept 0abc1234", "0abc1234"),
        ("why ../elsewhere.py:3 --json", "outside"),
        ("check --base nowhere --format json", "nowhere"),
        ("check --base nowhere --format=json", "nowhere"),
        ("forget --before 1d --json", "--yes"),
    ],
)
def test_the_error_names_its_cause(line, cause):
    assert cause in failure(line)["error"]


def test_an_answer_that_ends_in_failure_stays_one_object(home, tmp_path):
    (home / ".cursor").mkdir()
    (home / ".cursor" / "mcp.json").write_text("{ not json")
    Project().remember("note", "Deploy on Tuesdays")
    assert failure("install cursor --no-index --json")["results"]
    assert failure("index --json")["code"]["files"] == 1
    assert failure(f"sync {tmp_path / 'remote'} --json")["remotes"][0]["waiting"]


def test_the_disk_and_our_own_faults_are_reported_too(monkeypatch):
    def refuse(self):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Project, "status", refuse)
    assert "No space" in failure("status --json")["error"]
    monkeypatch.setattr(Project, "status", lambda self: 1 / 0)
    assert (
        "ZeroDivisionError" in json.loads(CliRunner().invoke(command_line, "status --json").stdout)["error"]
    )


def test_only_who_asks_gets_json(cli):
    assert "0abc1234" in cli.json("get", "0abc1234", code=2)["error"]
    assert cli("get", "0abc1234", code=2).stdout == cli("get", "--", "--json", code=2).stdout == ""
    assert "error" not in cli.json("locate", "zeppelin", code=1)
