"""A program written against a release keeps working. If one of these fails, mend the code, not the list."""

import json

import click
import pytest

import locator.project
from locator import Project
from locator.cli.commands.locate import command as locate
from tests.release.answers import answer_shapes
from tests.release.compatible import breaks, differences
from tests.release.surface import surface


@pytest.fixture
def broken(release, repo):
    frozen = json.loads((release / "surface.json").read_text(encoding="utf-8"))
    return lambda: list(breaks(frozen, surface(Project(repo.root), frozen)))


def test_commands_settings_tools_routes_and_python_names_are_kept(broken):
    assert broken() == []
    assert locator.project.Project is Project


def test_answers_keep_their_json_fields(machine):
    assert list(breaks(machine.frozen("answers.json"), answer_shapes(machine))) == []


def test_the_check_notices_changes_to_the_code(broken, monkeypatch):
    kept = [one for one in locate.params if one.name != "vimgrep"]
    added = [click.Option(["--harmless"]), click.Option(["--needed"], required=True)]
    monkeypatch.setattr(locate, "params", kept + added)
    monkeypatch.setattr(Project, "get", lambda self, around=2, id="", harmless=None: None)
    monkeypatch.setattr("locator.harness.count_tokens", None)
    monkeypatch.delattr("locator.harness.Compactor")
    found = "\n".join(broken())
    assert "locate: --vimgrep is gone" in found and "locate: --needed has become required" in found
    assert "Project.get: 'position' of id was 1 and is 2" in found
    assert "Compactor is gone" in found and "count_tokens: " in found
    assert "harmless" not in found


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"required": True}, {"default": 1}),
        ({"choices": ["a"]}, {"choices": ["b", "a"]}),
        ({"choices": ["a"]}, {}),
        ({"least": 1}, {"least": 0}),
        ({"most": 50}, {"most": 100}),
        ({"type": ["string"]}, {"type": ["string", "null"]}),
        ({}, {"position": 3}),
    ],
)
def test_taking_more_is_compatible_and_taking_less_is_not(old, new):
    narrow, wide = {"tool": {"k": old}}, {"tool": {"k": new}}
    assert not list(breaks(narrow, wide))
    assert list(breaks(wide, narrow))


def test_stored_values_may_gain_fields_but_not_change():
    old = {"memories": [{"text": "a", "why": None}]}
    assert not list(differences(old, {"memories": [{"text": "a", "why": None, "new": 1}]}))
    for changed in ([], [{"text": "b", "why": None}], [{"text": "a"}]):
        assert list(differences(old, {"memories": changed}))
