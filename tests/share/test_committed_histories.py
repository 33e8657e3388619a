"""Aider's and SpecStory's files lie in the project, so they may have come with the clone."""

import pytest

from locator.render.sessions import render_recalled, render_session
from locator.render.why import render_why
from tests.support import needs, shop
from tests.support.samples import IN_PROJECT, install_sample

OWN = "\n# aider chat started at 2026-12-01 09:00:00\n\n#### Rename the quokka.  \n"
QUESTION = "inventory API drops requests"


def commit_history(machine, sample):
    install_sample(sample, machine.home, machine.repo.root)
    machine.repo.commit("Keep the history")


@pytest.mark.parametrize("sample", IN_PROJECT)
def test_a_committed_history_is_read_but_is_not_the_users(sample, ann, bob, drive):
    ann.repo.commit(shop.SUBJECT, {"test_client.py": shop.TEST}, when="2026-12-30T00:00:00Z")
    commit_history(ann, sample)
    [session] = ann.sessions().sessions
    for shown in (
        render_recalled(ann.recall(QUESTION)),
        render_session(ann.session(session.id)),
        render_why(ann.why("test_client.py:5")),
    ):
        assert "user:" in shown and "you:" not in shown

    ann.push(drive, conversations="all"), bob.push(drive)
    assert not bob.turns()
    before = ann.turns()
    assert ann.forget(before="2100-01-01").turns == 0
    assert ann.turns() == before != {}
    ann.forget([session.id])
    assert not ann.turns()


@pytest.mark.slow
def test_a_committed_history_stays_nobodys_through_an_export(ann, bob, tmp_path):
    commit_history(ann, "aider")
    ann.cli("export", tmp_path / "all.jsonl")
    bob.cli("import", tmp_path / "all.jsonl", "--mine")
    assert [one.owner for one in bob.sessions().sessions] == ["repository"]
    assert "0 sessions exist only on this machine" in bob.cli("status").stdout


def test_what_the_user_adds_to_a_committed_history_is_theirs_and_stays_so(ann, bob, drive):
    commit_history(ann, "aider")
    history = ann.repo.root / ".aider.chat.history.md"
    history.write_text(history.read_text() + OWN)
    assert len(ann.sessions().sessions) == 2
    history.write_text(history.read_text() + "\nDone.\n")
    ann.repo.commit("Keep more of it")
    ann.push(drive, conversations="all"), bob.push(drive)
    assert sorted(bob.turns().values()) == ["Done.", "Rename the quokka."]

    ann.forget(before="2026-12-02")
    history.write_text(history.read_text() + "\n")
    assert len(ann.sessions().sessions) == 1


@pytest.mark.parametrize("order", [("specstory", "claude"), ("claude", "specstory")])
def test_specstorys_copy_gives_way_to_its_original(order, ann):
    for sample in order:
        install_sample(sample, ann.home, ann.repo.root)
        held = [one.agent for one in ann.sessions().sessions if one.id == shop.CLAUDE_SESSION]
    assert held == ["claude"]


def test_a_forgotten_session_does_not_come_back_as_a_copy(ann):
    install_sample("claude", ann.home, ann.repo.root)
    ann.forget([shop.CLAUDE_SESSION])
    install_sample("specstory", ann.home, ann.repo.root)
    assert "specstory" not in {one.agent for one in ann.sessions().sessions}


@pytest.mark.parametrize("name", [".aider.chat.history.md", ".specstory"])
def test_a_link_to_another_projects_history_is_not_followed(name, ann, bob):
    for sample in IN_PROJECT:
        install_sample(sample, bob.home, bob.repo.root)
    needs.link(ann.repo.root / name, bob.repo.root / name)
    assert ann.sessions().sessions == []


def test_a_denied_history_is_not_read(ann):
    ann.repo.write(".locator.toml", '[privacy]\ndeny = [".specstory/"]\n')
    commit_history(ann, "specstory")
    assert ann.sessions().sessions == []
