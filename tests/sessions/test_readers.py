"""What every reader must do, on each agent's sample."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import orjson
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from locator.errors import LocatorError
from locator.sessions.readers import (
    AGENTS,
    NOT_UNDERSTOOD,
    UNKNOWN,
    UNREADABLE,
    Source,
    detect,
    discover,
    read,
    read_bytes,
    recorded_cwd,
)
from tests.support.reading import blocks, jsonl, read_path, read_project, turns, typed
from tests.support.samples import FIXTURES, MADE_UP, MORE, MORE_MADE_UP, SAMPLES, install_sample

ALL = (*SAMPLES, *MADE_UP)
LINE_FILES = sorted(FIXTURES.glob("*/*/**/*.jsonl"))
TASK = (
    "Add retry with backoff to fetch() in client.py. "
    "The inventory API drops requests under load. Commit when done."
)
ASK, SUBAGENT = "Ask the locator about client.py.", "Use a subagent to find out who depends on this."
TYPED = {
    "claude": [TASK, ASK, SUBAGENT, "Why full jitter?", "/locator-why client.py"],
    "codex": [TASK, TASK, f"{ASK} $locator-why", "Hand this off to a subagent."],
    "opencode": [TASK, ASK, SUBAGENT, "locator-command-body client.py"],
    "pi": [TASK, ASK, "client.py"],
    "pi-0.73": [TASK, ASK, "client.py"],
    "gemini": [TASK, SUBAGENT],
    "hermes": [TASK, "Why full jitter?", "client.py"],
    "cursor": [TASK],
}


@pytest.fixture
def root(tmp_path):
    path = tmp_path / "my_shop.v2"
    path.mkdir()
    return path


def test_every_agent_has_a_sample():
    assert set(AGENTS) <= {*ALL, *MORE, *MORE_MADE_UP}


@pytest.mark.parametrize("agent", ALL)
def test_the_task_is_found_and_read(agent, home, root):
    install_sample(agent, home, root)
    readings = read_project(root)
    found = blocks(*readings)
    runs = TYPED[agent].count(TASK)

    assert {(t.agent, Path(t.cwd)) for r in readings for t in r.transcripts} == {(agent.split("-")[0], root)}
    assert not any(reading.skipped for reading in readings)
    assert sorted(typed(*readings)) == sorted(TYPED[agent])
    assert [b.origin for b in found if b.text.startswith("I chose exponential")] == ["assistant"] * runs
    edits = {os.path.basename(b.path): b for b in found if b.kind == "edit"}
    assert "def fetch(url):" in edits["client.py"].old_text
    assert "def backoff_delay(" in edits["client.py"].text
    assert edits["test_client.py"].text.startswith("from client import backoff_delay\n")
    commits = [b for b in found if b.shell and b.text.startswith("git add client.py")]
    assert len(commits) == runs
    if agent != "cursor":
        results = {b.call_id: b for b in found if b.kind == "result"}
        assert results[commits[0].call_id].text.startswith("[main ")
        assert all(results[b.call_id].ok for b in (*commits, *edits.values()))
    assert all(1798156800 < turn.time < 1798243200 for turn in turns(*readings).values())


@pytest.mark.parametrize("agent", SAMPLES)
def test_injected_text_is_left_out(agent, home, root):
    install_sample(agent, home, root)
    said = [b.text for b in blocks(*read_project(root)) if b.kind == "text"]
    for injected in ("locator-note", "skill-body", "[prompt removed]", "<", "Added jittered"):
        # In Claude Code's sample the model answers one prompt with the words of its summary.
        allowed = 1 if (agent, injected) == ("claude", "Added jittered") else 0
        assert sum(injected in text for text in said) == allowed


@pytest.mark.parametrize("agent", ["claude", "codex", "opencode", "gemini", "hermes"])
def test_a_subagent_belongs_to_its_top_conversation(agent, home, root):
    install_sample(agent, home, root)
    found = [(t.session, turn) for r in read_project(root) for t in r.transcripts for turn in t.turns]
    (session,) = {session for session, turn in found if turn.subagent}
    assert session in {session for session, turn in found if turn.role == "user"}
    assert not [b for _, turn in found if turn.subagent for b in turn.blocks if b.origin == "user"]


@pytest.mark.parametrize("agent", ["claude", "codex", "pi", "hermes"])
def test_a_fork_names_its_original(agent, home, root):
    install_sample(agent, home, root)
    found = [transcript for reading in read_project(root) for transcript in reading.transcripts]
    (fork,) = [transcript for transcript in found if transcript.forked_from]
    assert fork.forked_from in {transcript.session for transcript in found} - {fork.session}


@pytest.mark.parametrize("agent", ALL)
def test_a_second_read_gives_nothing_and_the_agents_files_are_untouched(agent, home, root):
    install_sample(agent, home, root)
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    for source in discover([root]):
        stamp, first = source.stamp(), read(source)
        assert first.transcripts
        assert "jitter" not in first.cursor
        assert read(source, first.cursor).transcripts == ()
        assert source.stamp() == stamp
    assert {path: path.read_bytes() for path in home.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("sample", LINE_FILES, ids=lambda path: path.name[-18:])
def test_reading_a_file_as_it_grows_gives_the_same_turns(sample, tmp_path):
    (whole,) = detect(sample)
    source, data = Source(whole.format, tmp_path / sample.name), sample.read_bytes()
    cursor, readings = "", []
    for end in range(0, len(data) + 311, 311):
        source.path.write_bytes(data[:end])
        readings.append(read(source, cursor))
        cursor = readings[-1].cursor
    assert turns(*readings) == turns(read(source)) != {}
    assert not any(reading.skipped["broken record"] for reading in readings)


@pytest.mark.parametrize(
    ("agent", "name", "prompt"), [("codex", "0945", "Why full jitter?"), ("gemini", "ef9e1fc2", ASK)]
)
def test_a_resume_adds_only_its_own_turns(agent, name, prompt, home, root):
    (path,) = [path for path in install_sample(agent, home, root) if name in path.name]
    source = Source(agent, path)
    stamp, first = source.stamp(), read(source)
    with path.open("ab") as stream:
        stream.write((FIXTURES / agent / "resumed-tail.jsonl").read_bytes())
    second = read(source, first.cursor)
    assert source.stamp() != stamp
    assert typed(second) == [prompt]
    assert [(t.session, Path(t.cwd)) for t in second.transcripts] == [(first.transcripts[0].session, root)]
    assert turns(first, second) == turns(read(source))


def test_a_replaced_or_shortened_file_is_read_from_its_start(home, root):
    short, long = install_sample("pi", home, root)
    source, original = Source("pi", short), short.read_bytes()
    cursor = read(source).cursor
    short.write_bytes(long.read_bytes())
    replaced = read(source, cursor)
    assert typed(replaced) == TYPED["pi"]
    short.write_bytes(original)
    assert typed(read(source, replaced.cursor)) == [TASK]
    assert typed(read(source, "not a cursor")) == [TASK]


@pytest.mark.parametrize("agent", ["claude", "pi", "gemini", "cursor"])
def test_discovery_covers_subfolders_and_leaves_other_projects(agent, home, root):
    (root / "web-app").mkdir()
    install_sample(agent, home, root / "web-app")
    assert {Path(recorded_cwd(source)) for source in discover([root])} == {root / "web-app"}
    assert not list(discover([root.with_name("my_shop.v")]))
    assert not list(discover([root], agents=["codex"]))


def test_cursor_tells_a_sibling_from_a_subfolder(home, root):
    install_sample("cursor", home, root.with_name(f"{root.name}-old"))
    assert not list(discover([root]))


def test_a_very_long_claude_folder_name_is_found(home, root):
    deep = root / ("d" * 120) / ("e" * 120)
    name = "".join(letter if letter.isalnum() else "-" for letter in str(deep))[:200] + "-1a2b3c"
    (home / ".claude/projects" / name).mkdir(parents=True)
    (home / ".claude/projects" / name / "one.jsonl").touch()
    assert [source.path.name for source in discover([deep])] == ["one.jsonl"]


@pytest.mark.parametrize(
    ("agent", "variable", "place"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ".claude"),
        ("codex", "CODEX_HOME", ".codex"),
        ("opencode", "XDG_DATA_HOME", ".local/share"),
        ("opencode", "OPENCODE_DB", ".local/share/opencode/opencode.db"),
        ("pi", "PI_CODING_AGENT_DIR", ".pi/agent"),
        ("pi", "PI_CODING_AGENT_SESSION_DIR", ".pi/agent/sessions"),
        ("gemini", "GEMINI_CLI_HOME", ""),
        ("hermes", "HERMES_HOME", "AppData/Local/hermes" if os.name == "nt" else ".hermes"),
        ("cursor", "CURSOR_DATA_DIR", ".cursor"),
    ],
)
def test_an_agents_variable_moves_its_place(agent, variable, place, tmp_path, root):
    install_sample(agent, tmp_path / "elsewhere", root)
    assert not list(discover([root]))
    os.environ[variable] = str(tmp_path / "elsewhere" / place)
    assert TASK in typed(*read_project(root))


@pytest.mark.parametrize("agent", ALL)
def test_formats_are_told_by_content(agent, home, root, tmp_path):
    for path in install_sample(agent, home, root):
        (source,) = detect(path.replace(tmp_path / "copy.txt"))
        assert source.format == agent.split("-")[0]
        assert read(source).transcripts


def test_what_is_not_understood_is_told(tmp_path):
    (tmp_path / "empty.jsonl").touch()
    (tmp_path / "binary.jsonl").write_bytes(bytes(range(256)))
    (tmp_path / "deep.json").write_text("[" * 100_000)
    (tmp_path / "torn.db").write_bytes(b"SQLite format 3\0" + bytes(200))
    (tmp_path / "hooks.jsonl").write_bytes((FIXTURES / "claude/hooks.jsonl").read_bytes())
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE notes (text)")
    assert [source.format for source in detect(tmp_path)] == [UNKNOWN] * 6
    assert all(reading.skipped == {NOT_UNDERSTOOD: 1} for reading in read_path(tmp_path))
    assert read(Source("opencode", tmp_path / "other.db")).skipped == {NOT_UNDERSTOOD: 1}
    for source in (Source("claude", tmp_path / "gone.jsonl"), Source("opencode", tmp_path / "torn.db")):
        assert (read(source, "kept").skipped, read(source, "kept").cursor) == ({UNREADABLE: 1}, "kept")
    with pytest.raises(LocatorError, match="does not exist"):
        detect(tmp_path / "gone")


DOCUMENTS = [
    *([json.loads(line) for line in path.read_text().splitlines()] for path in LINE_FILES),
    [json.loads((FIXTURES / "opencode/export.json").read_text())],
]
ODD_VALUES = st.sampled_from(
    [None, True, -1, 2**70, 1e308, "", "\ud83d", "0001-01-01T00:00+14:00", [], [None], [[]], {}, {"text": 1}]
)


def places_in(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def assert_well_formed(reading):
    orjson.dumps(reading.transcripts)
    for transcript in reading.transcripts:
        assert transcript.session
        assert all(
            isinstance(getattr(transcript, name), str) for name in ("session", "cwd", "branch", "title")
        )
    for turn in turns(reading).values():
        assert turn.native_id
        assert 0 <= turn.time < 1e11
    for block in blocks(reading):
        assert all(isinstance(value, str) for value in (block.text, block.path, block.call_id, block.tool))
        assert block.ok is None or isinstance(block.ok, bool)


@settings(deadline=None, max_examples=400, database=None)
@given(st.integers(0, len(DOCUMENTS) - 1), st.randoms(use_true_random=True), st.lists(ODD_VALUES, min_size=1))
@pytest.mark.slow
def test_no_change_of_shape_crashes_a_reader(index, random, values):
    document = orjson.loads(orjson.dumps(DOCUMENTS[index]))
    places = list(places_in(document))
    for holder, key in random.sample(places, len(places) // random.choice([5, 20, 80]) + 1):
        holder[key] = random.choice(values)
    assert_well_formed(read_bytes(jsonl(*document)))


@settings(deadline=None, max_examples=150, database=None)
@given(st.sampled_from(LINE_FILES), st.floats(0, 1), st.integers(0, 500), st.binary(max_size=8))
def test_no_damage_to_the_bytes_crashes_a_reader(path, place, cut, junk):
    data = path.read_bytes()
    start = int(place * len(data))
    assert_well_formed(read_bytes(data[:start] + junk + data[start + cut :]))


@settings(deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(["opencode", "hermes"]), st.randoms(use_true_random=True))
def test_no_odd_value_in_a_database_crashes_a_reader(tmp_path_factory, agent, random):
    path = tmp_path_factory.mktemp("database") / "state.db"
    with closing(sqlite3.connect(":memory:")) as database, closing(sqlite3.connect(path)) as saved:
        database.executescript(next((FIXTURES / agent).glob("*.sql")).read_text())
        for table in ("session", "message", "part") if agent == "opencode" else ("sessions", "messages"):
            names = [row[1] for row in database.execute(f"PRAGMA table_info({table})") if row[1] != "id"]
            for name in random.choices(names, k=12):
                value = random.choice([None, -1, 1e308, "", "[1]", "{", b"\xff", "task"])
                change = f"UPDATE OR IGNORE {table} SET {name} = ? WHERE rowid = ?"
                database.execute(change, (value, random.randint(1, 6)))
        database.commit()
        saved.execute("PRAGMA synchronous = OFF")
        database.backup(saved)
    reading = read(Source(agent, path))
    assert UNREADABLE not in reading.skipped
    assert_well_formed(reading)
