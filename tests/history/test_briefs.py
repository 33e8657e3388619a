"""The brief of a range, and that of a conversation."""

import json

import pytest

from locator.render.why import render_why, render_why_hover, render_why_markdown

REASON = "Every worker draws its own pause, because equal pauses would bring them all back at once."
PLAN = "Implement the following plan:\n\n# Plan: Spread out retries\n\nRetries hammer the inventory server."


def code(name, count):
    return "".join(f"{name}_setting_{n} = compute_{name}({n}, limit={n + 7})\n" for n in range(count))


@pytest.fixture
def branch(repo, agent, commit):
    """The conversation that wrote most had it all replaced by the second."""
    base = commit("Start", {"old.py": code("legacy", 4), "calm.py": code("calm", 3)})
    agent().asked("Keep a table of pauses").writes("net.py", code("table", 40)).commits("Add a table")
    one = agent().asked("Try a global lock around the pause").writes("net.py", code("lock", 6))
    one.asked(PLAN).says(f"{REASON}\n\n- a `worker` must never wait for another pause")
    one.writes("net.py", code("pause", 12)).commits("Draw a pause for each worker")
    agent().asked("Cover the pause with tests").writes("test_net.py", code("check", 60)).commits("Test it")
    return base


def test_it_leads_with_what_stays_and_tells_what_was_dropped(branch, project, commit):
    typed = commit("Note it down", {"notes.txt": "by hand\n"})
    answer = project.why(f"{branch}..HEAD")
    lead, tests, table = answer.brief.conversations
    assert (tests.title, table.title, table.share) == (
        "Cover the pause with tests",
        "Keep a table of pauses",
        0,
    )
    assert "Retries hammer" in lead.topics[0].asked[0].text
    assert REASON in lead.topics[0].decided[0].text
    assert [(one.quotes[0].text, one.fate.state) for one in (*lead.dropped, *table.dropped)] == [
        ("Try a global lock around the pause", "never committed"),
        ("Keep a table of pauses", "replaced"),
    ]
    assert all(
        one.text in project.get(one.id).text for one in (*lead.topics[0].decided, *lead.topics[0].asked)
    )
    assert [one.sha for one in answer.brief.unexplained] == [typed]
    assert f"{table.short_id}  Keep a table of pauses  (0%)" in render_why(answer)
    markdown = render_why_markdown(answer)
    assert REASON in markdown.partition("<details>")[0]
    assert "<details><summary>Keep a table of pauses (0%)</summary>" in markdown
    for text in (markdown, render_why_hover(project.why("net.py:2"))):
        assert "- a `worker` must never" in [line.lstrip("> ")[:23] for line in text.split("\n")]


def test_code_replaced_after_the_range_was_not_dropped_by_it(branch, project):
    [table] = project.why(f"{branch}..HEAD~2").brief.conversations
    assert (table.share, table.dropped) == (1, ())


def test_it_names_decisions_whose_code_it_deletes_and_a_commit_that_outweighs_all(branch, project, commit):
    project.remember("decision", "Legacy settings stay for old clients", at=["old.py:1-2"])
    project.remember("decision", "Calm settings are fixed", at=["calm.py:1-2"])
    commit("Rewrite by hand", {"old.py": code("modern", 50)})
    answer = project.why(f"{branch}..HEAD")
    assert [one.text for one in answer.brief.decisions] == ["Legacy settings stay for old clients"]
    assert "Rewrite by hand" in render_why(answer).split("\n\n")[1]


def test_one_conversation(branch, project, cli):
    lead = project.why(f"{branch}..HEAD").brief.conversations[0]
    text = " ".join(cli("sessions", "show", lead.id, "--brief").stdout.split())
    assert REASON in text
    assert "Dropped net.py: never committed" in text
    assert json.loads(cli("sessions", "show", lead.id, "--brief", "--json").stdout)["id"] == lead.id
    assert "only with --json" in cli("sessions", "show", lead.id, "--brief", "--full", code=2).stderr


def test_a_conversation_without_code_gives_its_answer(agent, project):
    agent().asked("Why does each worker pause?").says(REASON)
    [topic] = project.session_brief(project.sessions().sessions[0].id).topics
    assert [topic.asked[0].text, topic.decided[0].text] == ["Why does each worker pause?", REASON]


def test_a_session_that_was_stored_without_a_title_gets_one(agent, project):
    agent().asked(PLAN).says(REASON)
    project.sessions()
    with project._services.stores.records.writing() as db:
        db.execute("UPDATE sessions SET request = ?, digest = json_remove(digest, '$.titled')", [PLAN])
    assert project.sessions().sessions[0].title == "Spread out retries"
