import json
import os
import shlex
import shutil
import stat
import tomllib
from pathlib import Path

import pytest

from locator import Project
from locator.agents.catalog import AGENTS
from locator.agents.installer import install, uninstall
from locator.agents.layouts import layout_of
from locator.agents.survey import survey
from locator.workspace import data_home
from tests.support import needs
from tests.support.agents import eventually
from tests.support.cli import LOCATOR, Cli
from tests.support.environment import SCRIPTS

THEIR_HOOK = '{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}'
USERS_FILES = {
    ".claude.json": '{\n  "numStartups": 3,\n  "mcpServers": {}\n}',
    ".claude/settings.json": f'{{\n  "hooks": {{\n    "Stop": [{THEIR_HOOK}],\n    "X": []\n  }}\n}}',
    ".codex/config.toml": '# mine\na = 1 # why\n\n[mcp_servers.other]\ncommand = ""\n\n[tui]\nx = 1',
    ".codex/hooks.json": "",
    ".config/opencode/opencode.jsonc": '// mine\n{\n\t"mcp": {\n\t\t"other": {"a": {},}, // why\n\t},\n}\n',
    ".pi/agent/mcp.json": "{ }",
    ".gemini/settings.json": '\ufeff{\r\n  /* mine */\r\n  "unknown": null,\r\n  "hooks": {\r\n  }\r\n}\r\n',
    ".hermes/config.yaml": "# mine\nmcp_servers: {}\nplugins:\n  enabled: []  # why\nmodel:   x",
    ".cursor/hooks.json": '{"version": 1, "hooks": {}}',
}


def snapshot(folder):
    """Every file and folder, but for our own data."""
    ours = [data_home(), *data_home().parents]
    paths = [
        p for p in folder.rglob("*") if p not in ours and ours[0] not in p.parents and ".git" not in p.parts
    ]
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in paths}


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


@pytest.fixture(autouse=True)
def hermes_is_in_the_home_on_windows_too(home):
    if os.name == "nt":
        os.environ["HERMES_HOME"] = str(home / ".hermes")


def layout(name, root=None, command=LOCATOR):
    return layout_of(AGENTS[name], root, [command])


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("start", ["empty home", "used home", "project"])
def test_a_second_install_changes_nothing_and_uninstall_restores_every_byte(agent, start, home, repo):
    put(home, USERS_FILES if start == "used home" else {})
    root = repo.root if start == "project" else None
    before = snapshot(home), snapshot(repo.root)

    assert install(layout(agent, root), dry_run=True).changed
    assert (snapshot(home), snapshot(repo.root)) == before and not data_home().exists()
    outcome = install(layout(agent, root))
    assert outcome.changed and not outcome.failed
    assert all(Path(change.path).is_relative_to(root or home) for change in outcome.changes)
    assert install(layout(agent, root)).changes == []

    uninstall(layout(agent, root))
    assert (snapshot(home), snapshot(repo.root)) == before


def test_everything_is_registered_by_absolute_path(cli, home):
    said = cli("install", *AGENTS, "--no-index").stdout
    assert json.loads((home / ".claude.json").read_text())["mcpServers"]["locator"]["command"] == LOCATOR
    [stop] = json.loads((home / ".codex/hooks.json").read_text())["hooks"]["Stop"]
    assert stop["hooks"][0]["command"] == f"{Path(LOCATOR).as_posix()} hook codex"
    assert f"`{Path(LOCATOR).as_posix()} locate" in (home / ".gemini/skills/locate/SKILL.md").read_text()
    for plugin in (".pi/agent/extensions/locator.js", ".hermes/plugins/locator/__init__.py"):
        assert json.dumps([LOCATOR]) in (home / plugin).read_text()
    assert json.loads((home / ".cursor/hooks.json").read_text())["version"] == 1
    assert "created ~/.codex/config.toml (MCP server)" in said
    assert "Trust the hooks with /hooks in Codex" in said


def test_agents_folders_follow_their_variables(monkeypatch, tmp_path, home):
    for agent in filter(lambda agent: agent.variable, AGENTS.values()):
        monkeypatch.setenv(agent.variable, str(tmp_path / agent.name))
        install(layout(agent.name))
    for path in ("claude/.claude.json", "gemini/.gemini/settings.json", "opencode/opencode/opencode.json"):
        assert (tmp_path / path).is_file()
    assert snapshot(home) == {}


def test_agents_that_hide_the_environment_are_told_to_pass_on_where_our_data_is(monkeypatch, tmp_path, home):
    monkeypatch.setenv("LOCATOR_DATA_DIR", str(tmp_path / "data"))
    install(layout("codex"))
    install(layout("hermes"))
    server = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["locator"]
    assert "LOCATOR_DATA_DIR" in server["env_vars"]
    assert f"LOCATOR_DATA_DIR: {tmp_path / 'data'}" in (home / ".hermes/config.yaml").read_text()


def test_what_the_user_adds_after_install_survives_a_refresh_and_uninstall(home):
    install(layout("gemini", command="/old place/locator"))
    file = home / ".gemini/settings.json"
    settings = json.loads(file.read_text())
    settings["mcpServers"]["locator"]["trust"] = True
    settings["mcpServers"]["other"] = {"command": "x"}
    theirs = [{"command": "notify"}, {"command": "backup && locator hook gemini"}]
    settings["hooks"]["AfterAgent"][0]["hooks"] += theirs
    file.write_text(json.dumps(settings))

    install(layout("gemini", command="/new place/locator"))
    settings = json.loads(file.read_text())
    assert settings["mcpServers"]["locator"] == {
        "command": "/new place/locator",
        "args": ["mcp"],
        "trust": True,
    }
    [group] = settings["hooks"]["AfterAgent"]
    assert shlex.split(group["hooks"][0]["command"]) == ["/new place/locator", "hook", "gemini"]
    assert "old place" not in file.read_text() + (home / ".gemini/skills/why/SKILL.md").read_text()

    uninstall(layout("gemini"))
    left = {"mcpServers": {"other": {"command": "x"}}, "hooks": {"AfterAgent": [{"hooks": theirs}]}}
    assert json.loads(file.read_text()) == left


def test_a_refresh_removes_what_an_earlier_version_installed(home):
    earlier = layout("claude")
    retired = home / ".claude/skills/retired/SKILL.md"
    earlier.files[retired] = "managed-by: locator"
    earlier.entries[home / ".claude/settings.json"] = [earlier.hooks({"Notification": ""})]
    install(earlier)
    install(layout("claude"))
    assert not retired.parent.exists()
    assert "Notification" not in (home / ".claude/settings.json").read_text()


def test_the_users_own_skills_and_edits_are_kept(cli, home):
    put(home, {".claude/skills/why/SKILL.md": "my own"})
    assert (
        "~/.claude/skills/why/SKILL.md untouched: it is not ours"
        in cli("install", "claude", "--no-index").stdout
    )
    edited = home / ".claude/skills/recall/SKILL.md"
    edited.write_text(edited.read_text() + "My rule.")
    assert "it has been edited" in cli("install", "claude", "--no-index").stdout
    cli("uninstall", "claude")
    assert sorted(os.listdir(home / ".claude/skills")) == ["recall", "why"]
    assert edited.read_text().endswith("My rule.")


def test_uninstall_works_without_its_receipt(home):
    install(layout("claude"))
    shutil.rmtree(data_home())
    uninstall(layout("claude"))
    assert not any(snapshot(home).values())


@pytest.mark.parametrize(
    ("agent", "path", "content", "reason", "by_hand"),
    [
        ("claude", ".claude.json", b'{"a": 1,, }', "line 1", '"mcpServers"'),
        ("claude", ".claude.json", "{}".encode("utf-16"), "not UTF-8", '"mcpServers"'),
        ("claude", ".claude/settings.json", b'{"hooks": "none"}', "hooks is not a table", "hook claude"),
        ("codex", ".codex/config.toml", b"[mcp_servers\n", "line 1", "[mcp_servers.locator]"),
        ("hermes", ".hermes/config.yaml", b"a: [1\nb: 2", "line 2", "mcp_servers:"),
        (
            "pi",
            ".pi/agent/mcp.json",
            b'{"mcpServers": {"locator": {"url": "x"}}}',
            "another server",
            "direct",
        ),
    ],
)
def test_a_file_that_cannot_be_changed_is_left_untouched(cli, home, agent, path, content, reason, by_hand):
    put(home, {path: ""})
    (home / path).write_bytes(content)
    run = cli("install", agent, "--no-index", code=2)
    assert reason in run.stdout and by_hand in run.stdout and str(Path(path)) in run.stderr
    uninstall(layout(agent))
    assert (home / path).read_bytes() == content


def test_a_linked_private_file_stays_linked_and_private(home, tmp_path):
    needs.posix("permission bits")
    real = tmp_path / "claude.json"
    real.write_text('{"apiKey": "only-for-me"}')
    real.chmod(0o600)
    (home / ".claude.json").symlink_to(real)
    install(layout("claude"))
    assert (home / ".claude.json").is_symlink() and "locator" in real.read_text()
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    assert not any(b"only-for-me" in file.read_bytes() for file in data_home().rglob("*.json"))


def test_a_projects_links_cannot_lead_install_out_of_it(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    needs.link(repo.root / ".gemini", tmp_path / "elsewhere")
    assert install(layout("gemini", repo.root)).failed
    assert os.listdir(tmp_path / "elsewhere") == []


def test_install_starts_the_first_index_and_leaves_the_checkout_clean(cli, repo):
    repo.commit("Add", {"a.py": "def a():\n    return 1\n"})
    assert "Indexing" in cli("install", "claude").stderr
    eventually(lambda: not (changes := Project(repo.root).code_changes()).missing and not changes.added)
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_install_outside_a_project_indexes_nothing(tmp_path):
    assert "Indexing" not in Cli(tmp_path)("install", "claude").stderr
    assert os.listdir(tmp_path) == []


def test_with_no_name_it_lists_the_agents_that_it_finds(cli, home, repo):
    (home / ".codex").mkdir()
    install(layout("claude"))
    install(layout("pi", repo.root, "/old/locator"))
    needs.posix("a git that runs from a link")
    programs = home / "bin"
    programs.mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    lines = cli("install", env={"PATH": f"{SCRIPTS}:{programs}"}).stdout.splitlines()
    assert [" ".join(line.split()) for line in lines[:4]] == [
        "Claude Code installed for this user",
        "Codex not installed (locator install codex)",
        "pi installed for this project, out of date (locator install pi --scope project)",
        "Not found: opencode, gemini, hermes, cursor, copilot, copilot-vscode, cline, qwen.",
    ]


def test_print_gives_an_entry_and_an_unknown_agent_is_pointed_to_it(cli, home):
    entry = json.loads(cli("install", "--print").stdout)
    assert entry == {"mcpServers": {"locator": {"command": LOCATOR, "args": ["mcp"]}}}
    assert "install --print" in cli("install", "claude", "zed", code=2).stderr
    assert snapshot(home) == {}


def doctor(cli):
    return {check["name"]: check for check in cli.json("doctor", code=None)["checks"]}


@pytest.mark.slow
def test_doctor_starts_each_registration(cli, home, repo, tmp_path):
    put(tmp_path, {"broken/locator": "#!/bin/sh\nexit 1\n"})
    (tmp_path / "broken/locator").chmod(0o755)
    install(layout("claude"))
    install(layout("cursor", repo.root))
    install(layout("codex", command=str(tmp_path / "broken/locator")))
    install(layout("pi", command=str(tmp_path / "gone/locator")))
    install(layout("gemini"))
    (home / ".gemini/skills/why/SKILL.md").unlink()

    checks = doctor(cli)
    for name in ("claude", "cursor (project)"):
        assert checks[name]["ok"] and "the server starts and offers" in checks[name]["detail"]
    for name, problem in {"codex": "does not start", "pi": "does not start", "gemini": "out of date"}.items():
        assert not checks[name]["ok"] and problem in checks[name]["detail"]
        assert checks[name]["fix"] == f"Run `locator install {name}`."
    assert "hermes" not in checks


@pytest.mark.slow
def test_doctor_does_not_run_a_command_that_came_with_the_repository(cli, repo):
    script = repo.write("tools/locator", f"#!/bin/sh\ntouch {repo.root}/ran\n")
    script.chmod(0o755)
    install(layout("gemini", repo.root, str(script)))
    shutil.rmtree(data_home())
    assert "was not run" in doctor(cli)["gemini (project)"]["detail"]
    assert not (repo.root / "ran").exists()


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("names", [("copilot", "copilot-vscode"), ("copilot-vscode", "copilot")])
def test_copilots_shared_skills_and_hooks_go_with_the_last_to_use_them(names, scope, home, repo):
    first, second = (layout(name, repo.root if scope == "project" else None) for name in names)
    before = snapshot(home), snapshot(repo.root)
    install(first)
    assert [one.agent for one in survey(repo.root) if one.installed] == [names[0]]
    assert [change.what for change in install(second).changes] == ["MCP server"]

    uninstall(first)
    assert [one.agent for one in survey(repo.root) if one.installed] == [names[1]]
    assert install(second).changes == []
    uninstall(second)
    assert (snapshot(home), snapshot(repo.root)) == before
