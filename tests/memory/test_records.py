import copy
import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from locator import LocatorError, Project
from locator.memory.storing import exchange
from locator.store.journal import last_change
from locator.store.tombstones import tombstones
from locator.workspace import data_home
from tests.support.memory import CLIENT, CODEX, files_holding, texts
from tests.support.repo import Repo

KEY = "AKIA" + "QX7RZ4TLM2WB6PDN"


@pytest.fixture
def another(tmp_path):
    def make(name):
        repo = Repo.create(tmp_path / name)
        repo.write("client.py", CLIENT)
        return Project(repo.root)

    return make


def records_of(project, seq=0):
    with project._services.stores.records.reading() as db:
        return list(exchange.records_since(db, seq))


def merge(project, records):
    with project._services.stores.records.writing() as db:
        return exchange.merge(db, records)


def state_of(project):
    return project.memories(status="all"), project.review()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Retries use exponential backoff with jitter", "retries use exponential backoff with full jitter."),
        ("The worker retries failed uploads", "Workers retry the failed upload"),
    ],
)
def test_a_near_duplicate_is_a_new_version(project, old, new):
    first = project.remember("fact", old, tags=["net"], at=["fetch"]).memory
    saved = project.remember("fact", new)
    assert (saved.outcome, saved.memory.id, saved.previous.text) == ("updated", first.id, old)
    assert (saved.memory.tags, saved.memory.anchors) == (first.tags, first.anchors)
    assert texts(project.recall("retries")) == [new]
    assert [(v.text, v.status) for v in project.memory(first.id).versions] == [
        (new, "accepted"),
        (old, "superseded"),
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The staging server listens on port 8080", "The staging server listens on port 8081"),
        ("We do deploy on Fridays after lunch", "We do not deploy on Fridays after lunch"),
        ("We deploy on Fridays after lunch", "We don't deploy on Fridays after lunch"),
        ("The billing service stores its rows in postgres", "The billing service stores its rows in mysql"),
        ("Ask the team about billing rows", "Ask the Payments team about billing rows"),
        ("Service A must call service B", "Service B must call service A"),
        ("The parser is written in C", "The parser is written in C++"),
    ],
)
def test_another_number_name_or_negation_is_another_memory(project, old, new):
    project.remember("fact", old)
    assert project.remember("fact", new).outcome == "saved"
    assert sorted(texts(project.memories())) == sorted([old, new])


def test_an_agents_near_duplicate_waits_and_an_exact_one_adds_nothing(project):
    old = "Retries use exponential backoff with jitter"
    project.remember("decision", old)
    assert project.remember("decision", old, actor=CODEX).outcome == "unchanged"
    for _ in range(2):
        assert (
            project.remember("decision", old.replace("with", "with full"), actor=CODEX).outcome == "proposed"
        )
    assert texts(project.memories()) == [old]
    assert [one.change for one in project.review().proposals] == ["edit"]


def test_a_fact_goes_stale_with_age_and_verify_renews_it(project, pass_days):
    old = project.remember("fact", "The queue runs on Redis").memory.id
    pass_days(91)
    project.remember("fact", "The cache runs on Redis")
    assert [(hit.text, hit.stale) for hit in project.recall("Redis").results] == [
        ("The cache runs on Redis", False),
        ("The queue runs on Redis", True),
    ]
    assert project.status()["memory"].stale_facts == project.memories(stale=True).total == 1
    assert not project.verify_memory(old).memory.stale


def test_lessons_gain_with_use_and_fade_without(project, pass_days):
    first = project.remember("lesson", "Flush the cache before benchmarks").memory
    project.recall("cache benchmarks")
    project.context("run the benchmarks on the cache")
    used = project.memory(first.id).memory
    assert used.uses == 2 and used.confidence > first.confidence
    pass_days(300)
    assert project.memory(first.id).memory.confidence < first.confidence / 2
    assert project.context().text == ""


def test_reads_neither_wait_for_a_writer_nor_fail(project):
    id = project.remember("lesson", "Flush the cache").memory.id
    project.recall("flush")
    with closing(sqlite3.connect(project._services.stores.records.file, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert "Flush" in project.context("flush").text + project.get(id).text
    assert project.memory(id).memory.uses == 1


@pytest.mark.parametrize(
    ("arguments", "options", "named"),
    [
        (("opinion", "x"), {}, "no kind 'opinion'"),
        (("fact", " \n"), {}, "text is empty"),
        (("fact", "x" * 20_001), {}, "20,001 characters"),
        (("fact", "x"), {"tags": ["t" * 201]}, "tag has 201"),
        (("fact", "x"), {"triggers": ["!!"]}, "never fire"),
        (("fact", "x"), {"ok": True}, "Only a command"),
        (("goal", "x"), {"key": "k"}, "takes no key"),
        (("fact", "x"), {"at": ["fetch"], "scope": "global"}, "no anchor"),
    ],
)
def test_bad_input_is_refused_by_name(project, arguments, options, named):
    with pytest.raises(LocatorError, match=named):
        project.remember(*arguments, **options)
    assert project.memories(status="all").total == 0


def test_secrets_are_stored_nowhere(project, repo, tmp_path):
    repo.write("keys.py", f"def connect():\n    return client(aws_access_key_id='{KEY}')\n")
    text = f"Use {KEY} <private>hidden words</private>"
    memory = project.remember(
        "fact", text, why=text, key=KEY, tags=[KEY], triggers=[KEY], at=["connect"]
    ).memory
    (tmp_path / "notes.md").write_text(f"# Keys\n\n{text}\n")
    project.add_documents([tmp_path / "notes.md"])
    project.archive_messages([("user", text)])
    assert memory.text == "Use [REDACTED]" and not memory.stale
    assert files_holding(data_home(), KEY) == files_holding(data_home(), "hidden words") == []


@pytest.mark.slow
def test_twenty_concurrent_writers_lose_nothing(project):
    script = """import sys; from locator import Project
p = Project()
for n in range(3): p.remember('note', f'Writer {sys.argv[1]} says {n}')
p.remember('command', 'make test', ok=True)"""
    writers = [subprocess.Popen([sys.executable, "-c", script, str(n)], cwd=project.root) for n in range(20)]
    assert [writer.wait() for writer in writers] == [0] * 20
    assert len(set(texts(project.memories(kinds=["note"])))) == 60
    assert [one.successes for one in project.memories(kinds=["command"]).memories] == [20]


def test_two_edits_of_one_parent_are_both_kept_for_review(project, another):
    id, other = project.remember("decision", "Use Redis").memory.id, another("b")
    merge(other, records_of(project))
    project.edit_memory(id, text="Use Valkey")
    other.edit_memory(id, text="Use Memcached")
    merge(project, records_of(other))
    (conflict,) = project.review().proposals
    assert (conflict.change, conflict.memory.text, conflict.current.text) == (
        "conflict",
        "Use Valkey",
        "Use Memcached",
    )

    project.accept(conflict.id)
    merge(other, records_of(project))
    assert (texts(other.memories()), other.review().proposals) == (["Use Valkey"], [])


def test_the_state_is_the_same_in_any_order_of_arrival(project, another):
    other = another("b")
    for one, port in ((project, 80), (other, 81)):
        one.remember("fact", f"The port is {port}", key="port")
        one.remember("fact", f"The port is 9{port}", key="port", actor=CODEX)
        one.accept(one.remember("decision", f"Plan {port}", at=["fetch"], actor=CODEX).memory.id)
        one.reject(one.remember("lesson", f"Lesson {port}", actor=CODEX).memory.id)
    project.remember("command", "make test", ok=True)
    records = records_of(project)
    merge(other, records)
    for one in (project, other, other):
        one.remember("command", "make test", ok=True)
    records += records_of(project) + records_of(other)

    states = []
    for seed in range(3):
        random.Random(seed).shuffle(records)
        fresh = another(f"fresh{seed}")
        for record in records:
            merge(fresh, [record])
        assert merge(fresh, records) == 0
        states.append(state_of(fresh))
    assert states[0] == states[1] == states[2]
    assert sorted(one.change for one in states[0][1].proposals) == ["conflict", "edit", "edit"]
    assert fresh.memories(kinds=["command"]).memories[0].successes == 4


def test_records_since_gives_only_what_is_new(project):
    project.remember("note", "One")
    with project._services.stores.records.reading() as db:
        seq = last_change(db)
    project.remember("note", "Two")
    assert [record["text"] for record in records_of(project, seq)] == ["Two"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda r: r.update(kind="virus"),
        lambda r: r.update(time=float("nan")),
        lambda r: r.update(proposed="no"),
        lambda r: r.update(tags="abc"),
        lambda r: r.update(commit="--output=x"),
        lambda r: r.update(extra=1),
        lambda r: r.pop("proposed"),
        lambda r: r["anchors"][0].update(path="../outside.py"),
        lambda r: r["anchors"][0].update(path="/etc/passwd"),
    ],
)
def test_a_malformed_record_refuses_the_whole_merge(project, another, damage):
    project.remember("decision", "Retry five times", at=["client.py:12"])
    (good,) = records_of(project)
    damage(bad := copy.deepcopy(good))
    other = another("b")
    with pytest.raises(LocatorError, match="malformed"):
        merge(other, [good, bad])
    assert records_of(other) == []


@pytest.mark.parametrize("how", ["id", "text"])
def test_forgetting_reaches_every_byte_and_no_merge_brings_it_back(project, another, tmp_path, how):
    word = "zanzibarquux"
    id = project.remember("fact", f"The host is {word}", key="host", triggers=[word]).memory.id
    project.edit_memory(id, text=f"The host is still {word}")
    (tmp_path / "hosts.md").write_text(f"# Hosts\n\nOne is {word}.\n")
    (document,) = project.add_documents([tmp_path / "hosts.md"]).documents
    project.archive_messages([("user", f"Connect to {word}")])
    (message,) = project.recall(word, kinds=["message"]).results
    records, other = records_of(project), another("b")
    merge(other, records)

    asked = {
        "id": {"ids": [id, document.id, message.id]},
        "text": {"text": word},
    }
    assert project.forget(**asked[how]).others >= 3
    with project._services.stores.records.reading() as db:
        other._services.forget.apply(tombstones(db))
    merge(project, records)
    os.utime(tmp_path / "hosts.md")
    assert project.recall(word).results == []
    assert files_holding(data_home(), word) == []
    assert state_of(project)[0].total == state_of(other)[0].total == (how == "text")
    assert project.remember("fact", "The host is elsewhere", key="host").memory.status == "accepted"


def test_forgetting_by_age_takes_messages_and_leaves_memories(project):
    project.remember("decision", "Use full jitter", pin=True)
    project.archive_messages([("user", "Connect to zanzibarquux")])
    assert project.forget(before="2999-01-01").others == 1
    assert files_holding(data_home(), "zanzibarquux") == []
    assert [memory.text for memory in project.memories().memories] == ["Use full jitter"]


def test_a_memorys_id_does_not_accept_a_proposal_that_was_revised(project):
    id = project.remember("decision", "Use full jitter").memory.id
    seen = project.edit_memory(id, text="Something benign", actor=CODEX).memory.version
    project.edit_memory(seen, text="Something swapped in", actor=CODEX)
    for given in (id, seen):
        with pytest.raises(LocatorError, match="not the id of a proposal"):
            project.accept(given)


def test_forgetting_reaches_the_machine_wide_store(project):
    id = project.remember("fact", "The host is zanzibarquux", scope="global").memory.id
    assert project.forget([id], dry_run=True).others == project.memories(scope="global").total == 1
    project.forget([id])
    assert files_holding(data_home(), "zanzibarquux") == []
