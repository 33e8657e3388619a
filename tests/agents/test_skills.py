import re
import shlex

import click
import pytest
from ruamel.yaml import YAML

from locator.agents.bundled import MARK
from locator.cli.main import cli
from locator.mcp.tools import READING, WRITING
from tests.support.tools import CHECKOUT

UPKEEP = ("check-init", "eval-recall", "reindex", "upgrade")
SKILLS = {file.parent.name: file.read_text() for file in sorted(CHECKOUT.glob("skills/*/SKILL.md"))}


def problems(text):
    """What a text names that does not exist: commands, their options, tools and skills."""
    found = []
    for line in re.findall(r"`locator ([^`]+)`", text):
        command, context = cli, click.Context(cli)
        for word in shlex.split(line):
            if word.startswith("-"):
                known = [name for option in command.get_params(context) for name in option.opts]
                found += [word] if word != "-" and word not in known else []
            elif isinstance(command, click.Group) and word.islower():
                command = command.get_command(context, word)
                if command is None:
                    found.append(word)
                    break
    found += [name for name in re.findall(r"`(\w+)` tool", text) if name not in READING | WRITING]
    return found + [name for name in re.findall(r"(?<=\s)/([a-z-]+)\b(?!/)", text) if name not in SKILLS]


def test_the_check_finds_what_does_not_exist():
    text = "Run `locator find X`, `locator sessions drop`, `locator index --fast`, the `grep` tool or /tidy."
    assert problems(text) == ["find", "drop", "--fast", "grep", "tidy"]


@pytest.mark.parametrize("name", SKILLS)
def test_a_skill_is_well_formed_short_and_names_only_what_exists(name):
    _, head, body = SKILLS[name].split("---\n", 2)
    about = YAML(typ="safe").load(head)
    policy = CHECKOUT / "skills" / name / "agents/openai.yaml"
    assert about.pop("disable-model-invocation", False) == policy.exists() == (name in UPKEEP)
    assert set(about) == {"name", "description", "metadata"} and MARK in head
    assert about["name"] == name and re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name)
    assert "Use " in about["description"] and len(about["description"]) <= 1024
    assert "`locator " in body and len(body) < 2000
    assert problems(body) == []


@pytest.mark.parametrize(("bundle", "files"), [("claude", "*.*"), ("gemini", "SKILL.md")])
def test_a_bundles_copy_is_current(bundle, files):
    """These agents read skills only inside a bundle, and on Windows git checks a link out as a text file."""
    copies, originals = (
        {file.relative_to(folder): file.read_text() for file in folder.rglob(files)}
        for folder in (CHECKOUT / "plugins" / bundle / "skills", CHECKOUT / "skills")
    )
    assert copies == originals, f"copy the changed skills to plugins/{bundle}/skills"
