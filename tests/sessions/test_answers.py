"""What `recall` quotes of an exchange."""

from locator import Project
from locator.render.sessions import render_recalled
from tests.support.talk import Talk

REASON = (
    "A lock file would outlive a crash, so we rely on the kernel, because it frees what a dead process held."
)
DEEDS = "\n".join(f"- Updated the helper number {n} to take the new argument." for n in range(30))


def quoted(repo, query, **options):
    return [
        [(one.role, one.block, one.text) for one in hit.excerpts]
        for hit in Project(repo.root).recall(query, **options).results
    ]


def think(talk, text):
    return talk._line("assistant", [{"type": "thinking", "thinking": text}])


def test_a_question_comes_with_its_answer_and_without_chatter(repo):
    talk = (
        Talk(repo.root)
        .user("Why flock for the spool directory?")
        .agent("Let me look at the spool directory.")
    )
    talk.run("ls").agent(f"Great question!\n\n{DEEDS}\n\n{REASON}").agent("All 12 tests pass.")
    talk.user("Now rename the queue module.").agent("It cannot be renamed, because plugins import it.")
    [[asked, *answer]] = quoted(repo, "why flock for the spool directory")
    assert asked == ("user", "text", "Why flock for the spool directory?")
    said = " ".join(text for *_, text in answer)
    assert REASON in said
    assert not any(words in said for words in ("Let me", "Great", "tests pass", "plugins"))


def test_each_excerpt_is_in_the_turn_that_is_cited(repo):
    Talk(repo.root).user("Guard the spool.").agent(f"{DEEDS}\n\n{REASON}").agent(
        "Without it the spool breaks."
    )
    project = Project(repo.root)
    answer = project.recall("spool")
    [hit], printed = answer.results, render_recalled(answer)
    assert len({one.id for one in hit.excerpts}) == 3
    for one in hit.excerpts:
        assert one.text in project.get(one.id).text
        assert one.text.endswith(".")
        assert one.id[:8] in printed
    assert len(printed) < 900


def test_a_bare_yes_carries_the_exchange_on(repo):
    Talk(repo.root).user("Guard the spool directory.").agent("Shall I use flock?").user("yes").agent(REASON)
    [hit] = quoted(repo, "spool directory")
    assert hit[-1] == ("assistant", "text", REASON)


def test_thinking_is_quoted_only_for_what_was_not_said_aloud(repo):
    talk = think(
        Talk(repo.root).user("Guard the spool."), "The kernel frees it after a crash. NFS lacks that."
    )
    talk.agent(REASON)
    [hit] = Project(repo.root).recall("kernel frees crash").results
    assert {hit.block, *(one.block for one in hit.excerpts)} == {"text"}
    printed = render_recalled(Project(repo.root).recall("NFS"))
    assert "you:      Guard the spool." in printed
    assert "thought:  The kernel frees it after a crash. NFS lacks that." in printed


def test_the_words_searched_for_are_shown_wherever_they_stand(repo):
    reasons = " ".join(
        f"Step {n} cannot be skipped, because it would silently lose batch {n}." for n in range(30)
    )
    talk = Talk(repo.root).user("Explain the steps.")
    talk.agent(f"{reasons}\n\n- Added pelican.\n\n```\nretry_budget = 3\n```\n\n{reasons}")
    for word in ("pelican", "retry_budget"):
        assert word in render_recalled(Project(repo.root).recall(word))


def test_an_exchange_with_all_the_words_beats_a_turn_with_most(repo):
    Talk(repo.root, "part").user("Notes, please.").agent("The invoice export is monthly.")
    whole = Talk(repo.root, "whole").user("The invoice is wrong.").agent("The export drops a digit.")
    whole.agent("It is the rounding of each invoice, which the export does twice.")
    hits = Project(repo.root).recall("invoice export rounding").results
    assert [hit.session == whole.id for hit in hits] == [True, False]


def test_a_kind_keeps_to_its_speaker(repo):
    Talk(repo.root).user("Guard the spool.").agent(f"The spool needs care. {REASON}")
    for role in ("user", "assistant"):
        assert {one[0] for one in quoted(repo, "spool", kinds=[role])[0]} == {role}


def test_a_commits_subject_does_not_run_into_its_body(repo, cli):
    repo.commit("Add a pager\n\nLong output\nscrolled away.", {"pager.py": "x = 1\n"})
    assert "\n  Add a pager\n  Long output scrolled away.\n" in cli("recall", "pager").stdout
