import pytest

from locator import LocatorError, Project
from locator.memory.storing import exchange
from tests.support.memory import CODEX, converse, texts
from tests.support.repo import Repo

GUIDE = "# Operations\n\n## Rollback\n\nRestore the snapshot, then drain the queue.\n\n"
GUIDE += "## Alerts\n\nPage the on-call.\n"


def proposed(review):
    return [(one.change, one.memory.kind, one.memory.text) for one in review.proposals]


def test_a_correction_is_proposed_as_a_lesson_once(project, tmp_path):
    said = [
        "No, don't use pip here. Use uv instead.",
        "No, that's fine.",
        "Don't commit yet.",
        "It never finishes",
    ]
    turns = [turn for text in said for turn in (("assistant", "Done."), ("user", text))]
    converse(project, tmp_path, "s1", ("user", "Install the dependencies"), *turns)
    review = project.tidy()
    assert proposed(review) == [("new", "lesson", said[0])]
    assert project.get(project.memory(review.proposals[0].id).turn).text == said[0]
    assert project.memories().total == 0 and project.tidy().proposals == []
    project.reject(review.proposals[0].id)
    assert project.tidy().proposals == []


def test_commands_that_repeat_across_sessions_become_a_procedure(project, tmp_path):
    steps = [("ran", command, True) for command in ("make build", "ls", "make sign", "make publish")]
    for number in range(3):
        assert project.tidy().proposals == []
        converse(project, tmp_path, f"s{number}", ("user", "Go"), ("ran", f"tool {number}", True), *steps)
    (proposal,) = project.tidy().proposals
    assert proposal.memory.text == "1. make build\n2. make sign\n3. make publish"
    assert proposal.memory.triggers == ("publish",)


def test_a_commands_confidence_comes_from_transcripts_too(project, tmp_path):
    runs = [("ran", "cd /shop && make test", True), ("ran", "make test", False), ("ran", "make tests", False)]
    converse(project, tmp_path, "s1", *runs, ("ran", "make lint && make test", True))
    project.remember("command", "make test", ok=True)
    project.tidy()
    (command,) = project.memories().memories
    assert (command.successes, command.failures, command.confidence) == (3, 1, 0.67)


def test_what_has_faded_failed_or_lost_its_code_is_proposed_for_retirement(project, repo, pass_days):
    project.remember("lesson", "Flush the cache")
    project.remember("decision", "Cap the wait", at=["backoff_delay"])
    project.remember("decision", "Use UTC")
    for _ in range(4):
        project.remember("command", "make old", ok=False)
    repo.write("client.py", "")
    pass_days(200)
    review = project.tidy()
    assert sorted(text for change, _, text in proposed(review) if change == "retire") == [
        "Cap the wait",
        "Flush the cache",
        "make old",
    ]
    assert project.memories().total == 4
    for one in review.proposals:
        (project.reject if one.memory.kind == "decision" else project.accept)(one.id)
    assert sorted(texts(project.memories())) == ["Cap the wait", "Use UTC"]
    assert project.tidy().proposals == []


def test_duplicates_from_two_machines_are_proposed_for_merging(project, tmp_path):
    other = Project(Repo.create(tmp_path / "other").root)
    project.remember("decision", "Retries use exponential backoff with jitter", why="a herd")
    project.remember("fact", "The staging server of the shop listens on port 8080")
    other.remember("decision", "Retries use exponential backoff with full jitter")
    other.remember("fact", "The staging server of the shop listens on port 8081")
    with (
        other._services.stores.records.reading() as theirs,
        project._services.stores.records.writing() as ours,
    ):
        exchange.merge(ours, exchange.records_since(theirs))
    assert proposed(project.tidy()) == [
        ("merge", "decision", "Retries use exponential backoff with full jitter")
    ]


def test_a_document_is_searched_by_section_and_followed(project, tmp_path):
    (file := tmp_path / "guide.md").write_text(GUIDE)
    assert project.add_documents([file]).documents[0].sections == 2
    (hit,) = project.recall("restore snapshot").results
    assert hit.title == f"{file} › Operations › Rollback"
    assert "drain the queue" in project.get(hit.id).text
    assert project.recall("sourdough recipe").results == []

    file.write_text(GUIDE.replace("snapshot", "backup"), encoding="utf-16")
    assert [one.id for one in project.recall("restore backup").results] == [hit.id]
    file.unlink()
    assert project.recall("restore backup").results == []
    assert project.documents().documents[0].problem == "does not exist"
    file.write_text(GUIDE)
    project.remove_document(file)
    assert project.recall("restore snapshot").results == project.documents().documents == []
    assert project.add_documents([file]).documents[0].sections == 2


def test_an_agents_document_waits(project, repo):
    repo.write("docs/guide.md", GUIDE)
    assert [one.status for one in project.add_documents(["docs"], actor=CODEX).documents] == ["proposed"]
    assert project.recall("restore snapshot").results == []
    project.accept(project.review().proposals[0].id)
    assert len(project.recall("restore snapshot", file="docs").results) == 1


def test_another_machine_cannot_make_us_read_an_outside_file(project, tmp_path):
    (tmp_path / "diary.md").write_text(GUIDE)
    other = Project(Repo.create(tmp_path / "other").root)
    other.add_documents([tmp_path / "diary.md"])
    with (
        other._services.stores.records.reading() as theirs,
        project._services.stores.records.writing() as ours,
    ):
        exchange.merge(ours, exchange.records_since(theirs))
    assert project.recall("restore snapshot").results == []
    assert "another machine" in project.documents().documents[0].problem


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("none.md", "does not exist"),
        ("client.py", "not Markdown"),
        ("secrets/a.md", "deny list"),
        ("b.md", "not a text"),
    ],
)
def test_a_bad_document_is_refused(project, repo, path, named):
    repo.write("secrets/a.md", GUIDE)
    repo.write("b.md", bytes(range(256)))
    with pytest.raises(LocatorError, match=named):
        project.add_documents([path])
