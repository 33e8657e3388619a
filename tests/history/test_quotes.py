"""Which passages `why` quotes, and how it answers a question."""

import json

import pytest

from locator.errors import LocatorError
from locator.render.why import render_why, render_why_hover, render_why_markdown, render_why_page

PAUSE = "def pause_between_attempts(attempt):\n    return random.uniform(0, 2**attempt)\n"
REQUEST = "Retries hammer the inventory server"


def quotes(answer):
    return [quote for commit in answer.commits for one in commit.sessions for quote in one.turns]


def said(answer):
    return " ".join(quote.text for quote in quotes(answer))


def thinks(one, text):
    return one._line("assistant", [{"type": "thinking", "thinking": text}])


def test_a_reason_given_long_before_the_edit_is_found_and_quoted_whole(agent, project):
    reason = "A fixed pause is wrong, because all workers make their next attempt at once (e.g. at v1.2)."
    one = agent().asked(REQUEST).says(f"I read the logs.\n\n```\nerror. because\n```\n\n{reason}")
    one.asked("Tell me about the office plants").says("The fern dies because nobody waters it.")
    one.asked("Now write the pause helper").says("Let me look at the folder:").writes("net.py", PAUSE)
    one.commits("Add helper")
    answer = project.why("net.py:2")
    assert [quote.text for quote in quotes(answer)][-2:] == [reason, "Now write the pause helper"]
    assert all(quote.text in project.get(quote.id).text for quote in quotes(answer))
    assert "fern" not in said(answer)


@pytest.mark.parametrize(
    ("remark", "quoted"),
    [
        ("Next, a random pause between attempts.", False),
        ("Now fix the random pause between attempts.", False),
        ("Now it takes a random pause between attempts.", True),
        ("Next, a random pause between attempts, because workers move in step.", True),
    ],
)
def test_the_next_step_is_quoted_only_with_its_reason(agent, project, remark, quoted):
    agent().asked(REQUEST).says(remark).writes("net.py", PAUSE).commits("Add helper")
    assert (remark in said(project.why("net.py:2"))) == quoted


@pytest.mark.parametrize("first_written", [True, False])
def test_a_dropped_design_never_stands_alone(agent, project, first_written):
    one = agent().asked(REQUEST)
    for n in range(12):
        one.says(
            f"A uniform pause from table{n} fails{n} not, because attempt{n} would otherwise be wrong "
            f"for every{n} random worker{n}, which{n} cannot{n} return between{n} attempts in order{n}."
        )
    if first_written:
        one.writes("net.py", "def pause_between_attempts(attempt):\n    return PAUSES[attempt]\n")
    one.says(f"{'Hm' if first_written else 'Scrap that'}: no tables allowed. Plain dice are plenty today.")
    one.writes("net.py", PAUSE).commits("Add helper")
    assert "dice are plenty" in said(project.why("net.py:2"))


@pytest.mark.parametrize("bare", ["yes, do it", "/review this branch"])
def test_a_bare_prompt_is_never_the_only_request(agent, project, bare):
    def requests(path):
        return [quote.text for quote in quotes(project.why(f"{path}:2")) if quote.kind == "request"]

    one = agent().asked("why is it so slow?").says("The workers move in step.").asked(bare)
    one.writes("net.py", PAUSE).commits("Add helper")
    assert requests("net.py")[0] == "why is it so slow?"
    other = agent().asked(bare).says("Totals drift, because cents are kept as floats.")
    other.writes("money.py", "def total(rows):\n    return sum(round(row.cents) for row in rows)\n")
    other.commits("Round")
    assert requests("money.py") == [] and "Totals drift" in said(project.why("money.py:2"))


def test_thinking_gives_way_to_speech_and_is_marked_everywhere(agent, project):
    one = thinks(agent().asked(REQUEST), "Perhaps a random pause, since lockstep hurts.")
    one.writes("net.py", PAUSE).commits("Add helper")
    answer = project.why("net.py:2")
    assert [quote.kind for quote in quotes(answer)] == ["request", "thinking"]
    page, hover = render_why_page(answer, "Why")[0], render_why_hover(answer)
    for text in (render_why(answer), render_why_markdown(answer), page, hover):
        assert "thinking, not said aloud" in text

    other = thinks(agent().asked("Totals are off by a cent"), "Perhaps round each row, since floats drift.")
    other.says("I round each row first, because floats drift.")
    other.writes("money.py", "def total(rows):\n    return sum(round(row.cents) for row in rows)\n")
    other.commits("Round")
    assert [quote.kind for quote in quotes(project.why("money.py:2"))] == ["request", "remark"]


@pytest.fixture
def counter(agent, commit):
    """One line with three commits: two from conversations, and one by hand between them."""
    line = "def count_visit(page):\n    {}\n".format
    first = agent().asked("Count the visits of each page")
    first.says("A mutex would stall the event loop, so the counter goes without one.")
    first.writes("visits.py", line("visit_totals[page] = visit_totals.get(page, 0) + 1")).commits("Count")
    by_hand = line("visit_totals[page.lower()] = visit_totals.get(page.lower(), 0) + 1")
    commit("Fold case\n\nCrawlers send uppercase addresses.", {"visits.py": by_hand})
    last = agent().asked("Visits with a query string are counted apart")
    last.says("I key on the path alone, because campaign tags split the totals.")
    last.writes("visits.py", line("visit_totals[page.path] = visit_totals.get(page.path, 0) + 1"))
    last.commits("Key on the path")


@pytest.mark.parametrize(
    ("question", "subject", "reason"),
    [
        ("", "Key on the path", "campaign tags"),
        ("why not a mutex here?", "Count", "stall the event loop"),
        ("what about crawlers?", "Fold case", "uppercase addresses"),
        ("why no zebras?", "Key on the path", "campaign tags"),
    ],
)
def test_the_commit_that_answers_is_printed_first(counter, project, question, subject, reason):
    answer = project.why("visits.py:2", question)
    assert answer.commits[answer.lead].subject == subject
    assert reason in " ".join(render_why(answer).split("\n\n")[0].split())
    assert answer.commits[-1].subject == "Key on the path", "today's lines are always accounted for"
    assert any("words of the question" in note for note in answer.notes) == ("zebras" in question)


def test_a_question_at_the_command_line(counter, cli, project):
    answer = json.loads(cli("why", "visits.py:2", "why not a mutex?", "-k", "1", "--json").stdout)
    assert (answer["question"], answer["omitted"]) == ("why not a mutex?", 1)
    assert [commit["subject"] for commit in answer["commits"]] == ["Count"]
    whole = project.why("visits.py:2", "why not a mutex?", limit=20)
    assert (len(whole.commits), whole.omitted) == (2, 0), "no higher limit would show the third"
    with pytest.raises(LocatorError, match="the limit is"):
        project.why("visits.py:2", "why " * 5000)


def test_a_hint_about_fetching_comes_only_where_it_could_help(agent, commit, project):
    agent().asked(REQUEST).writes("net.py", PAUSE)
    commit("Add helper\n\nEntire-Checkpoint: 0123456789ab", {"by_hand.py": "LIMIT = 3\n"})
    assert project.why("net.py:2").commits[0].pointers
    assert "git fetch" not in render_why(project.why("net.py:2"))
    assert "git fetch" in render_why(project.why("by_hand.py:1"))
