"""What `memory tidy` finds in conversations, and where it may go."""

from datetime import UTC, datetime, timedelta

import pytest

from locator import Project
from locator.memory.proposing import decisions
from tests.support.machines import Machine
from tests.support.talk import Talk, files_holding

CODE = """def okapi_pause(attempt):
    jitter = random.uniform(0, 2**attempt)
    return min(jitter, LONGEST_PAUSE)
"""
SAID = "We should use jitter instead of a fixed okapi pause, because the workers stay in step."
OFFER = "Rather than a fixed okapi pause we use jitter, so that the workers spread out."


@pytest.fixture
def project(repo):
    repo.commit("Start", {"README.md": "Shop\n"})
    return Project(repo.root)


def build(talk, repo, path="net.py", code=CODE):
    talk.agent("Writing it.").edit(path, "", code)
    repo.commit(f"Add {path}", {path: code})
    return talk


def mined(project):
    return [one.memory.text for one in project.tidy().proposals]


def test_an_old_decision_is_quoted_cited_and_anchored(project, repo):
    talk = build(Talk(repo.root).user(f"Good morning! {SAID} Is that hard?"), repo)
    (proposal,) = project.tidy().proposals
    memory = proposal.memory
    assert (memory.kind, memory.text, memory.session) == ("decision", SAID, talk.id)
    assert [(one.path, one.symbol, one.status) for one in memory.anchors] == [
        ("net.py", "okapi_pause", "fresh")
    ]
    assert SAID in project.get(proposal.reason.rstrip("`").split()[-1]).text
    assert SAID not in project.context(session=talk.id).text


@pytest.mark.parametrize(
    ("reply", "expected"), [("yes please", [OFFER]), ("no, leave it", []), ("ok, but what does it cost?", [])]
)
def test_an_agents_words_count_only_if_the_user_agreed(reply, expected, project, repo):
    build(Talk(repo.root).user("Retries hammer it").agent(f"{OFFER}\n\nShall I do that?").user(reply), repo)
    assert mined(project) == expected


@pytest.mark.parametrize("approved", [True, False])
def test_a_plan_counts_only_if_it_was_approved(approved, project, repo):
    talk = Talk(repo.root).user("Retries hammer it").call("ExitPlanMode", plan=f"# Retries\n\n{OFFER}")
    build(talk.result("Answered.", ok=approved), repo)
    assert mined(project) == [OFFER] * approved


def test_an_answer_comes_with_its_question(project, repo):
    question = "Should the okapi pause be fixed, or have random jitter for each attempt?"
    asked = {"questions": [{"question": question}]}
    talk = Talk(repo.root).user("Retries hammer it").call("AskUserQuestion", **asked)
    part = {"type": "tool_result", "tool_use_id": talk.call_id, "content": "Answered."}
    build(talk.user([part], toolUseResult=asked | {"answers": {question: "Jitter"}}), repo)
    assert mined(project) == [f"{question}\nJitter"]


@pytest.mark.parametrize(
    "said",
    [
        "Should we use jitter instead of a fixed okapi pause?",
        "Use jitter instead of a fixed okapi pause for now, because it is quick.",
        f"> {SAID}",
        "Add an okapi pause with jitter to each attempt.",
    ],
)
def test_questions_stopgaps_and_errands_are_no_decisions(said, project, repo):
    build(Talk(repo.root).user(said), repo)
    assert mined(project) == []


def test_a_decision_whose_code_was_replaced_is_not_proposed(project, repo):
    talk = build(Talk(repo.root).user(SAID), repo)
    build(talk, repo, "log.py", "def write_line(line):\n    print(line, file=sys.stderr, flush=True)\n")
    repo.commit("Wait a second", {"net.py": "def wait():\n    time.sleep(1)\n"})
    assert mined(project) == []


def test_a_decision_waits_for_its_code(project, repo, pass_days):
    talk = Talk(repo.root, start=datetime.now(UTC) - timedelta(hours=1)).user(SAID)
    assert mined(project) == []
    build(talk, repo)
    pass_days(1)
    assert mined(project) == [SAID]


@pytest.mark.parametrize("answer", ["wait", "accept", "reject", "forget"])
def test_nothing_is_proposed_twice(answer, project, repo):
    build(Talk(repo.root).user(SAID), repo)
    (proposal,) = project.tidy().proposals
    if answer != "wait":
        getattr(project, answer)(proposal.id)
    again = SAID if answer == "forget" else SAID.replace("We should", "I think we should really")
    build(Talk(repo.root, "two").user(again), repo, "other.py")
    assert mined(project) == []


def test_the_best_come_first_and_a_turn_is_scored_once(project, repo, monkeypatch):
    weaker = "Never print customer names in the ledger export."
    build(Talk(repo.root).user(weaker).agent("Noted.").user(SAID), repo)
    monkeypatch.setattr(decisions, "MOST_WAITING", 1)
    (first,) = project.tidy().proposals
    assert first.memory.text == SAID and mined(project) == []
    project.reject(first.id)
    assert mined(project) == [weaker]
    monkeypatch.setattr(decisions, "MOST_WAITING", 20)
    monkeypatch.setattr(decisions, "statements_in", lambda *_: pytest.fail("It was read again"))
    assert mined(project) == []


@pytest.mark.parametrize("answer", ["accept", "reject", "edit"])
def test_it_leaves_the_machine_only_once_accepted(answer, project, repo, tmp_path):
    ann, drive = Machine.of(repo, tmp_path / "ann-home"), tmp_path / "drive"
    bob = Machine.cloning(repo, tmp_path / "bob", "Bob")
    build(ann.talk().user(SAID), repo)
    (proposal,) = ann.tidy().proposals
    ann.push(drive, conversations="all")
    bob.sync(drive, push=False)
    assert SAID in bob.turns().values()
    assert bob.review().proposals == [] and bob.tidy().proposals == []

    if answer == "edit":
        ann.edit_memory(proposal.id, text="Pauses have jitter")
    else:
        getattr(ann, answer)(proposal.id)
    ann.push(drive, conversations="all")
    bob.sync(drive, push=False)
    with bob.project() as theirs, theirs._services.stores.records.reading() as db:
        held = "".join(body for (body,) in db.execute("SELECT body FROM memory_entries"))
    assert (SAID in held, bool(held)) == (answer == "accept", answer != "reject")
    assert list(bob.texts()) == {"accept": [SAID], "reject": [], "edit": ["Pauses have jitter"]}[answer]


def test_forgetting_the_session_takes_what_was_agreed_in_it(project, repo):
    talk = build(Talk(repo.root).user("Retries hammer it").agent(f"{OFFER}\n\nShall I?").user("yes"), repo)
    assert mined(project) == [OFFER]
    project.forget(talk.id)
    assert project.review().proposals == [] and mined(project) == []
    assert not files_holding("workers spread out", project.workspace.data_dir)
