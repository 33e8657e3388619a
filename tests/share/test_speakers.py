"""Whose prompts are "you"."""

from locator.render.sessions import render_passage, render_recalled, render_session
from locator.render.why import render_why, render_why_hover, render_why_markdown
from tests.support import shop
from tests.support.machines import Machine


def printed(project):
    recalled = project.recall("inventory API drops requests", kinds=["user"])
    yield render_recalled(recalled)
    yield render_passage(project.get(recalled.results[0].id))
    yield render_session(project.session(shop.CLAUDE_SESSION))
    yield render_why(project.why(f"client.py:{shop.JITTER_LINE}"))
    yield render_why(project.why("HEAD~1..HEAD"))


def test_a_teammates_prompts_carry_their_name(repo, home, tmp_path):
    shop.build_shop(repo, home)
    repo.git("config", "user.name", "Ann Archer")
    ann = Machine.of(repo, home)
    bob = Machine.cloning(repo, tmp_path / "bob", "Bob")
    decision = ann.remember("decision", "Keep the jitter").memory.id
    ann.push(tmp_path / "drive", conversations="all"), bob.push(tmp_path / "drive")
    with ann.project() as own:
        assert all(" you: " in text for text in printed(own))
        assert "*user* " in render_why_markdown(own.why("HEAD~1..HEAD"))
        assert not own.forget(shop.CLAUDE_SESSION, dry_run=True).notes
        assert own.confined().session(shop.CLAUDE_SESSION).session.speaker == "Ann Archer"
    with bob.project() as theirs:
        for id in (shop.CLAUDE_SESSION, decision):
            assert "Some of it is Ann Archer's." in theirs.forget(id, dry_run=True).notes[0]
        assert all(" Ann Archer: " in text and " you: " not in text for text in printed(theirs))
        assert "**Ann Archer:** " in render_why_hover(theirs.why(f"client.py:{shop.JITTER_LINE}"))
        assert "*Ann Archer* " in render_why_markdown(theirs.why("HEAD~1..HEAD"))
