"""The real agents, from `install` to `uninstall`, and what one leaves for another."""

import re

import pytest

from locator import Project
from locator.agents.catalog import AGENTS
from locator.agents.installer import install
from locator.agents.layouts import layout_of
from tests.support import shop
from tests.support.agents import PACKAGES, TASK, TASK_STEPS, act, call, eventually, stored_agents
from tests.support.cli import LOCATOR

OUR_HIT = re.compile(r"client\.py:6-7 +backoff_delay +function")
A_SKILL, AN_UPKEEP_SKILL = "audit-md", "eval-recall"
GOAL = "Keep the checkout alive on sale days."
ANCHORED = "Ten seconds is what the gateway allows."
ON_ITS_LINES = re.compile(r"client\.py:\d+-\d+.*" + ANCHORED)
DECISION = "Retries use full jitter and no fixed delay."


@pytest.mark.parametrize("agent", PACKAGES)
def test_install_work_ask_why_and_uninstall(agent, rig, cli, repo):
    project = Project(repo.root)
    project.remember("goal", GOAL)
    project.remember("note", ANCHORED, at=["fetch"])
    rig.set_up(agent)
    cli("install", agent, "--no-index")

    steps = [*TASK_STEPS, call("locate", query="backoff delay"), call("remember", kind="fact", text=DECISION)]
    heard = rig.converse(agent, TASK, steps)
    assert repo.git("log", "-1", "--format=%s") == shop.SUBJECT
    assert OUR_HIT.search(heard) and A_SKILL in heard
    assert heard.count(GOAL) == 1
    assert heard.count("what was recorded about this code") == 1 and ON_ITS_LINES.search(heard)
    assert f"agent:{agent}" in [one.memory.source for one in project.review().proposals]
    assert eventually(lambda: stored_agents(repo.root)) == {agent: 1}
    assert repo.git("status", "--porcelain", "--ignored") == ""

    [session] = project.sessions().sessions
    [commit] = project.why(f"client.py:{shop.JITTER_LINE}").commits
    assert [(one.agent, one.id) for one in commit.sessions] == [(agent, session.id)]
    assert any(shop.REASON in turn.text for turn in commit.sessions[0].turns)
    stored = repr(project.session(session.id).turns)
    assert TASK in stored and GOAL not in stored and ANCHORED not in stored

    cli("uninstall", agent)
    heard = rig.converse(agent, "Is anything left?")
    assert not re.search(rf"mcp_+locator|locator[_-]locate|locator knows|{A_SKILL}|{GOAL}", heard)


@pytest.mark.parametrize("agent", ["claude", "codex", "opencode", "pi", "gemini"])
def test_project_scope(agent, rig, repo, home):
    Project(repo.root).remember("goal", GOAL)
    install(layout_of(AGENTS[agent], repo.root, [LOCATOR]))
    heard = rig.converse(agent, "Where do we download?", [call("locate", query="fetch url")])
    assert re.search(r"client\.py:4-6 +fetch", heard) and A_SKILL in heard and GOAL in heard
    assert (AN_UPKEEP_SKILL in heard) == (agent in ("opencode", "gemini"))


def set_up(rig, *agents):
    for agent in agents:
        rig.set_up(agent)
        install(layout_of(AGENTS[agent], None, [LOCATOR]))


def test_a_decision_goes_from_one_agent_through_review_to_another_and_goes_stale(rig, cli, repo):
    set_up(rig, "claude", "codex")
    propose = call(
        "remember", kind="decision", text=DECISION, why="Workers fail together.", at=["backoff_delay"]
    )
    rig.converse("claude", TASK, [*TASK_STEPS, propose])
    [proposal] = Project(repo.root).review().proposals
    assert cli.json("why", "backoff_delay")["memories"] == []

    # The script's trigger is a line of the skill, so the steps are played only if the skill was loaded.
    steps = [act("shell", command=f"{LOCATOR} review {line}") for line in ("list", f"accept {proposal.id}")]
    heard = rig.converse(
        "claude", f"/wrap-up I accept {proposal.id}", steps, trigger="Apply exactly that answer"
    )
    assert "1 proposal waits" in heard and DECISION in heard
    [memory] = Project(repo.root).memories().memories
    assert (memory.source, memory.relayed_by) == ("user+agent:claude", "agent:claude")
    assert cli.json("why", "backoff_delay")["memories"][0]["stale"] is False

    jitter = shop.CLIENT.splitlines()[shop.JITTER_LINE - 1]
    steps = [
        call("recall", query="checkout worker fixed delay", kind="turn"),
        act("edit", path="client.py", old=jitter, new="    return base"),
    ]
    heard = rig.converse("codex", "Make the wait constant.", steps)
    assert DECISION in str(rig.requests()[0])
    assert shop.REASON not in str(rig.requests()[0]) and shop.REASON in " ".join(heard.split())
    assert re.search(r"client\.py:6-7.*stale.*" + DECISION, heard)
    assert [(one["text"], one["stale"]) for one in cli.json("why", "backoff_delay")["memories"]] == [
        (DECISION, True)
    ]


def test_a_correction_given_to_one_agent_is_accepted_and_reaches_another(rig, cli, repo):
    set_up(rig, "pi", "claude")
    rig.converse("pi", "Add requests as a dependency.", last="I ran pip install requests.")
    rig.converse("pi", "No, never use pip here. Always use uv add for dependencies.", options=["--continue"])
    [proposal] = eventually(lambda: Project(repo.root).review().proposals)
    assert proposal.memory.kind == "lesson"
    cli("review", "accept", proposal.id)
    assert re.search(r"## Lessons\n.*use uv add", rig.converse("claude", "Add httpx."))
