"""From commits and lines to conversations."""

import pytest

from locator import Project
from tests.support import shop
from tests.support.records import merge
from tests.support.repo import Repo

BASE = "import os\n\n\ndef main():\n    return os.getcwd()\n"
CACHE = """\
def cached_quote(symbol):
    if symbol not in QUOTE_CACHE:
        QUOTE_CACHE[symbol] = download_quote(symbol)
    return QUOTE_CACHE[symbol]
"""
AUDIT = """\
def audit_trade(trade):
    with open(AUDIT_LOG_PATH, "a") as audit_log:
        audit_log.write(trade.describe_for_audit())
"""


def named(story):
    return [session.id for session in story.sessions]


def quoted(story):
    return [turn.text for turn in story.sessions[0].turns]


def add(agent, code, request="Cache stock quotes, the vendor bills per call"):
    return agent.asked(request).edits("app.py", "def main", code + "\n\ndef main")


@pytest.fixture
def base(commit):
    return commit("Start", {"app.py": BASE})


@pytest.mark.parametrize("run", shop.RUNS)
def test_every_agents_sample(repo, home, project, run):
    built = shop.build_shop(repo, home, run)
    (story,) = project.why(f"client.py:{shop.JITTER_LINE}").commits
    session = story.sessions[0]
    assert (story.sha, session.evidence) == (built.sha, "made this commit and wrote this line")
    assert session.turns[0].role == "user"
    assert shop.REQUEST in session.turns[0].text
    assert any(shop.REASON in turn.text for turn in session.turns[1:])
    for turn in session.turns:
        assert turn.text in project.get(turn.id).text
    assert [one.sha for one in project.session(session.id).commits] == [built.sha]
    (older,) = project.why(f"client.py:{shop.OLD_LINE}").commits
    assert (older.sha, older.sessions) == (built.first, ())


def test_uncommitted_lines(repo, home, project):
    shop.build_shop(repo, home, commit=False)
    for target in (f"client.py:{shop.JITTER_LINE}", "test_client.py:5"):
        (story,) = project.why(target).commits
        assert (story.sha, named(story)) == (None, [shop.CLAUDE_SESSION])
    typed = shop.CLIENT + "TIMEOUT_SECONDS = 10\n"
    assert project.why("client.py:19", text=typed).commits[0].sessions == ()
    blocks = project.provenance("client.py", text=typed)
    assert [named(block) for block in blocks if block.start_line <= 7 <= block.end_line] == [
        [shop.CLAUDE_SESSION]
    ]
    assert (blocks[-1].start_line, blocks[-1].sessions) == (19, ())


def test_the_import_may_come_later(repo, home, tmp_path, project):
    shop.build_shop(repo, home, transcripts=False)
    project.index(vectors=False)
    assert project.why("HEAD").commits[0].sessions == ()
    assert not any(block.sessions for block in project.provenance("client.py"))
    shop.install_sample("claude", tmp_path / "elsewhere", "/home/other/store")
    project.import_sessions(tmp_path / "elsewhere")
    assert named(project.why("HEAD").commits[0]) == [shop.CLAUDE_SESSION]
    assert any(block.sessions for block in project.provenance("client.py"))
    assert len(project.session(shop.CLAUDE_SESSION).commits) == 1


@pytest.mark.parametrize("rewrite", ["amend", "rebase", "cherry-pick", "fixup"])
def test_links_survive_rewriting(repo, base, agent, commit, clock, origin, rewrite):
    repo.git("checkout", "-qb", "topic")
    one = add(agent(), CACHE)
    made = one.commits("Cache quotes")
    repo.git("checkout", "-q", "main")
    commit("Elsewhere", {"notes.txt": "notes\n"})
    repo.git("checkout", "-q", "topic")
    clock.tick(3 * 86_400)
    if rewrite == "amend":
        repo.git("commit", "--amend", "-m", "Reworded", when=clock.tick())
    elif rewrite == "rebase":
        repo.git("rebase", "main", when=clock.tick())
    elif rewrite == "cherry-pick":
        repo.git("checkout", "-q", "main")
        repo.git("cherry-pick", made, when=clock.tick())
    else:
        two = add(agent(), AUDIT, "Write an audit log of trades")
        repo.git("commit", "-a", "--fixup", made, when=clock.tick())
        repo.git("-c", "sequence.editor=true", "rebase", "-i", "--autosquash", base, when=clock.tick())
        assert named(origin("app.py", "describe_for_audit")) == [two.id]
    story = origin("app.py", "download_quote")
    assert story.sha != made
    assert named(story) == [one.id]


def test_each_line_of_a_squash_reaches_its_own(repo, base, agent, commit, clock, origin, project):
    repo.git("checkout", "-qb", "topic")
    one = add(agent(), CACHE)
    one.commits("Cache quotes")
    two = add(agent(), AUDIT, "Write an audit log of trades")
    two.commits("Audit trades")
    text = (repo.root / "app.py").read_text()
    commit("By hand", {"app.py": text + "".join(f"SETTING_NUMBER_{n} = {n}\n" for n in range(30))})
    clock.tick(20 * 86_400)
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--squash", "topic")
    commit("Trading improvements (#4)")
    repo.git("branch", "-D", "topic")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert named(origin("app.py", "download_quote")) == [one.id]
    assert named(origin("app.py", "describe_for_audit")) == [two.id]
    assert named(origin("app.py", "SETTING_NUMBER_7")) == []
    assert named(project.why("HEAD").commits[0]) == [one.id, two.id]
    assert [named(block) for block in project.provenance("app.py") if block.sessions] == [[one.id], [two.id]]


def test_nearness_in_time_is_not_enough(repo, base, agent, commit, tmp_path, project, origin):
    other = Repo.create(tmp_path / "other")
    other.commit("Start", {"app.py": BASE})
    add(agent(other), CACHE).commits("Cache quotes")
    reader = agent().asked("What does app.py do?")
    repo.write("app.py", CACHE + BASE)
    reader.calls("Read", {"file_path": str(repo.root / "app.py")}, CACHE + BASE)
    reader.calls(
        "Edit", {"file_path": str(repo.root / "app.py"), "old_string": "x", "new_string": CACHE}, failed=True
    )
    sha = commit("Cache quotes")
    reader.calls(
        "Bash", {"command": "git log -1 && cat last-commit.txt"}, f"{sha}\n[main {sha[:7]}] Cache quotes"
    )
    reader.edits("app.py", CACHE, "").edits("app.py", "import os", CACHE + "import os")
    assert named(origin("app.py", "download_quote")) == []
    assert named(project.why(sha).commits[0]) == []


def test_a_persons_line_among_an_agents(repo, base, agent, commit, origin):
    one = add(agent(), CACHE)
    text = (repo.root / "app.py").read_text()
    commit(
        "Cache quotes",
        {"app.py": text.replace("    if symbol", "    symbol = symbol.upper()\n    n = 1\n    if symbol")},
    )
    assert named(origin("app.py", "download_quote")) == [one.id]
    assert named(origin("app.py", "upper")) == []
    assert named(origin("app.py", "n = 1")) == []


def test_a_persons_line_in_an_agents_commit(repo, base, agent, origin):
    one = add(agent(), CACHE)
    repo.write("app.py", (repo.root / "app.py").read_text() + "RETRY_LIMIT = 3\n")
    one.commits("Cache quotes")
    assert named(origin("app.py", "RETRY_LIMIT")) == []


def test_a_person_repeats_an_agents_line(repo, base, agent, commit, project):
    add(agent(), CACHE).commits("Cache quotes")
    repo.write("app.py", (repo.root / "app.py").read_text() + "    return QUOTE_CACHE[symbol]\n")
    assert named(project.why("app.py:12").commits[0]) == []
    commit("Again")
    assert named(project.why("app.py:12").commits[0]) == []


def test_lines_that_a_file_already_had_are_no_evidence(repo, base, agent, commit, project):
    add(agent(), CACHE).commits("Cache quotes")
    text = (repo.root / "app.py").read_text()
    commit("The same for bonds", {"app.py": text + CACHE.replace("cached_quote", "cached_bond")})
    assert named(project.why("HEAD").commits[0]) == []


def test_a_formatter_runs_before_the_commit(repo, base, agent, commit, origin):
    one = add(agent(), CACHE)
    text = (repo.root / "app.py").read_text()
    commit(
        "Cache quotes",
        {"app.py": text.replace("= download_quote(symbol)", "= (\n    download_quote(symbol)\n)")},
    )
    assert named(origin("app.py", "download_quote")) == [one.id]


def test_an_edit_inside_a_line(base, agent, commit, origin):
    one = agent().asked("Report the home folder instead").edits("app.py", "getcwd()", "environ['HOME']")
    commit("Home")
    assert named(origin("app.py", "environ")) == [one.id]


@pytest.mark.parametrize(
    ("command", "result"),
    [
        (f"cat >> app.py <<'END'\n{CACHE}END", BASE + CACHE),
        ("sed -i 's/os\\.getcwd/download_quote/' app.py", BASE.replace("os.getcwd", "download_quote")),
        ("echo 'PRICE = download_quote(1)' >> app.py", BASE + "PRICE = download_quote(1)\n"),
    ],
)
def test_writing_through_the_shell(base, agent, commit, origin, command, result):
    one = agent().asked("Fetch stock quotes").calls("Bash", {"command": command})
    commit("Quotes", {"app.py": result})
    assert named(origin("app.py", "download_quote")) == [one.id]


def test_a_new_file_is_moved_before_its_commit(repo, base, agent, commit, origin):
    one = agent().asked("Cache and audit").writes("draft.py", CACHE + AUDIT)
    (repo.root / "draft.py").rename(repo.root / "trading.py")
    commit("Trading")
    assert named(origin("trading.py", "download_quote")) == [one.id]


def test_a_quiet_commit_of_generated_lines(repo, base, agent, origin):
    one = agent().asked("Regenerate the lock file").calls("Bash", {"command": "make lock"})
    repo.write("pins.txt", "requests==2.32\n")
    one.commits("Pin requests", quiet=True)
    (session,) = origin("pins.txt", "requests").sessions
    assert (
        session.evidence
        == "ran `git commit` with this commit's message, but none of its edits holds this line"
    )
    assert session.turns[0].text == "Regenerate the lock file"


def test_a_plan_that_worded_the_commit(base, agent, commit, project):
    subject = "Cache quotes for the length of a run"
    planner = agent().asked("Plan a quote cache").writes("../plan.md", f'git commit -m "{subject}"\n')
    agent().calls("Bash", {"command": "cat ../plan.md"}, subject).says(f"app.py is next: {subject}")
    commit(subject, {"app.py": CACHE + BASE})
    (session,) = project.why("HEAD").commits[0].sessions
    assert (session.id, session.evidence) == (planner.id, "drafted this commit's subject, word for word")


def test_the_conversation_that_removed_a_symbol(agent, commit, project):
    commit("Start", {"app.py": CACHE + BASE})
    one = agent().asked("Quotes go stale, so drop the cache").edits("app.py", CACHE, "")
    add(agent(), AUDIT, "Write an audit log of trades")
    commit("Drop the cache, and audit")
    (story,) = project.why("cached_quote").commits
    assert (story.part, named(story), quoted(story)) == (
        "removed",
        [one.id],
        ["Quotes go stale, so drop the cache"],
    )


def test_quotes_explain_these_lines(base, agent, origin, project):
    one = add(agent(), CACHE).says("The quote cache is in place.")
    one.asked("Compliance wants a record of each trade").says("Let me look around.")
    proposal = "I would append to an audit log rather than a table, because auditors have no database access."
    one.says(proposal).asked("yes, go ahead").says("On it.").asked("continue")
    one.edits("app.py", "def main", AUDIT + "\n\ndef main").commits("Cache and audit")
    assert quoted(origin("app.py", "describe_for_audit")) == [
        "Compliance wants a record of each trade",
        proposal,
    ]
    assert quoted(origin("app.py", "download_quote"))[0] == "Cache stock quotes, the vendor bills per call"
    requests = [
        block.sessions[0].turns[0].text[:10] for block in project.provenance("app.py") if block.sessions
    ]
    assert requests == ["Cache stoc", "Compliance"]


def test_a_long_turn_is_clipped_to_its_reason(base, agent, origin):
    reason = "The quote cache avoids a download per symbol, because the vendor bills each call."
    filler = "\n\n".join(
        f"Paragraph {n} surveys the folder layout and nothing else at all." for n in range(30)
    )
    one = agent().asked("Cut the vendor bill").says(f"{filler}\n\n{reason}\n\n{filler}")
    one.edits("app.py", "def main", CACHE + "def main").commits("Cache quotes")
    remark = origin("app.py", "download_quote").sessions[0].turns[1]
    assert remark.clipped
    assert remark.text.startswith(reason)
    assert len(remark.text) <= 420


@pytest.mark.parametrize("what", ["session", "turn", "text"])
@pytest.mark.slow
def test_forgetting_reaches_links(repo, base, agent, origin, project, what):
    one = add(agent(), CACHE, "Cache stock quotes for the zebrafinch vendor")
    one.commits("Cache quotes")
    project.index(vectors=False)
    request = origin("app.py", "download_quote").sessions[0].turns[0]
    assert "zebrafinch" in repr(project.provenance("app.py"))
    assert b"zebrafinch" in (project.workspace.data_dir / "links.sqlite").read_bytes()
    project.forget(
        **{"session": {"ids": [one.id]}, "turn": {"ids": [request.id]}, "text": {"text": "zebrafinch"}}[what]
    )
    for _ in range(2):
        assert named(origin("app.py", "download_quote")) == ([] if what == "session" else [one.id])
        assert "zebrafinch" not in repr((project.why("HEAD"), project.provenance("app.py")))
        for folder in (project.workspace.data_dir, project.workspace.cache_dir):
            assert not [
                file for file in folder.rglob("*") if file.is_file() and b"zebrafinch" in file.read_bytes()
            ]
        project.index(vectors=False, rebuild=True)


def test_the_cited_turns_are_enough_elsewhere(repo, base, agent, project, tmp_path, monkeypatch):
    from locator.sessions import queries
    from locator.sessions.tables import SESSIONS
    from locator.store.records import Records

    one = agent().asked("Tell me a private joke about dentists").says("No.")
    add(one, CACHE).says("A quote cache is enough, because a run lasts seconds and each symbol repeats.")
    sha = add(one, AUDIT, "Write an audit log of trades").commits("Cache and audit")
    targets = ("HEAD", "cached_quote", "audit_trade", "app.py:6")
    expected = [project.confined().why(target).commits for target in targets]  # It calls nobody "you".
    with project._services.stores.records.reading() as db:
        turns = queries.turns_by_id(db, project._services.why.cited_turns([sha]))
        session = queries.session_record(db, "claude", one.id)
    assert "dentists" not in repr(turns)
    remote = Records(tmp_path / "remote", SESSIONS)
    with remote.writing() as db:
        merge(db, sessions=[session], turns=turns)
    project.forget([one.id])
    teammate = Project(repo.root)
    teammate._services.stores.records = remote
    monkeypatch.setenv("LOCATOR_SESSIONS_DISCOVER", "false")
    assert [teammate.why(target).commits for target in targets] == expected
