"""Each bundle under plugins/, installed its agent's own way from a clone."""

import json
import re
import shutil
from pathlib import Path

import pytest

from locator import __version__
from locator.agents.catalog import AGENTS
from locator.agents.configs import Config
from locator.agents.layouts import layout_of
from tests.support.agents import call, eventually, stored_agents
from tests.support.cli import LOCATOR
from tests.support.tools import CHECKOUT

NATIVE = {
    "claude": ["plugin marketplace add {}", "plugin install locator@locator"],
    "codex": ["plugin marketplace add {}", "plugin add locator@locator"],
    "opencode": ["plugin {}/plugins/opencode --global"],
    "pi": ["install {}/plugins/pi"],
    "gemini": ["extensions link {}/plugins/gemini --consent"],
    "hermes": ["plugins enable locator", "mcp add locator --command locator --args mcp"],
}


@pytest.mark.parametrize("agent", NATIVE)
def test_the_native_bundle_brings_tools_skills_and_hooks(agent, rig, repo, tmp_path, home):
    clone = tmp_path / "clone"
    for folder in (".claude-plugin", "skills", *(f"plugins/{name}" for name in NATIVE if name != "codex")):
        shutil.copytree(CHECKOUT / folder, clone / folder, symlinks=True)
    assert not any(map(Path.is_symlink, clone.rglob("*"))), "git on Windows checks a link out as a text file"
    rig.put_on_path(LOCATOR)
    if agent == "hermes":
        (home / ".hermes/plugins").mkdir(parents=True)
        (home / ".hermes/plugins/locator").symlink_to(clone / "plugins/hermes")
    for line in NATIVE[agent]:
        rig.command(agent, *line.format(clone).split(), input="y\n" * line.startswith("mcp"))
    # Hermes does not list a plugin's skills unasked.
    steps = [
        call("locate", query="fetch url"),
        *[call("skill_view", name="locator:audit-md")] * (agent == "hermes"),
    ]
    heard = rig.converse(agent, "Where do we download?", steps)
    assert re.search(r"client\.py:4-6 +fetch", heard)
    assert re.search("Use to audit or trim" if agent == "hermes" else "audit-md", heard)
    assert eventually(lambda: stored_agents(repo.root)) == {agent: 1}


@pytest.mark.parametrize("agent", ["claude", "gemini"])
def test_a_bundles_hooks_are_the_ones_that_install_writes(agent):
    layout = layout_of(AGENTS[agent], None, ["locator"])
    [hooks] = [entry for entries in layout.entries.values() for entry in entries if entry.label == "hooks"]
    config = Config(".json", "")
    hooks.add(config)
    assert json.loads((CHECKOUT / "plugins" / agent / "hooks/hooks.json").read_text()) == config.data


@pytest.mark.parametrize(
    "manifest",
    [
        "claude/.claude-plugin/plugin.json",
        "gemini/gemini-extension.json",
        "hermes/plugin.yaml",
        "opencode/package.json",
        "pi/package.json",
    ],
)
def test_a_bundle_has_the_packages_version(manifest):
    file = CHECKOUT / "plugins" / manifest
    assert Config(file.suffix, file.read_text()).data["version"] == __version__
