"""Each real agent, from `install` to `uninstall`."""

import re

import pytest

from tests.support import shop
from tests.support.agents import PACKAGES, TASK, TASK_STEPS, call, eventually, stored_agents

OUR_HIT = re.compile(r"client\.py:6-7 +backoff_delay +function")
A_SKILL = "eval-recall"
FIND = call("locate", query="backoff delay")


@pytest.mark.parametrize("agent", PACKAGES)
def test_install_work_ask_why_and_uninstall(agent, rig, cli, repo):
    rig.set_up(agent)
    cli("install", agent, "--no-index")

    heard = rig.converse(agent, TASK, [*TASK_STEPS, FIND])
    assert repo.git("log", "-1", "--format=%s") == shop.SUBJECT
    assert OUR_HIT.search(heard)
    assert A_SKILL in heard
    assert eventually(lambda: stored_agents(repo.root)) == {agent: 1}
    assert repo.git("status", "--porcelain", "--ignored") == ""

    [session] = cli.json("sessions", "list")["sessions"]
    [commit] = cli.json("why", f"client.py:{shop.JITTER_LINE}")["commits"]
    assert [(one["agent"], one["id"]) for one in commit["sessions"]] == [(agent, session["id"])]
    assert any(shop.REASON in turn["text"] for turn in commit["sessions"][0]["turns"])

    cli("uninstall", agent)
    heard = rig.converse(agent, "Is anything left?")
    assert A_SKILL not in heard
    assert not re.search(r"mcp_+locator|locator_locate|locator knows", heard)
