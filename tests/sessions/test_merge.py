"""Records that reach a store in any order, any number of times, give the same store."""

import random
from dataclasses import replace

import pytest

from locator.sessions import queries
from locator.sessions.model import Block
from locator.sessions.schema import SessionRecord, TurnRecord, turn_id
from locator.sessions.storing import passages
from locator.sessions.storing.writing import Writer
from locator.sessions.tables import SESSIONS
from locator.store.records import Records
from locator.store.sqlite import set_meta
from locator.store.tombstones import Tombstone, bury, text_tombstone_key
from tests.support.records import merge


def turn(name, session, text, time=100.0, **fields):
    blocks = (Block("text", "user", text),)
    return TurnRecord(name, "claude", session, "user", time, 1, blocks, **{"replica": "r1"} | fields)


def stone(kind, key):
    return Tombstone(kind, key, 500, "Ann", "r1")


RECORDS = [
    SessionRecord("claude", "a", title="Old", replica="r1", version=1),
    SessionRecord("claude", "a", title="About hunter22", replica="r1", version=2),
    SessionRecord("claude", "gone", title="Gone", replica="r2", version=1),
    SessionRecord("claude", "old", title="Too old", replica="r2", version=1),
    SessionRecord("claude", "emptied", title="Emptied", replica="r2", version=1),
    turn("1", "a", "draft"),
    turn("1", "a", "final hunter22", version=2),
    turn("1", "fork", "copy", claim=9.0, version=5),
    turn("2", "a", "from r1"),
    turn("2", "a", "from r2", replica="r2"),
    turn("3", "a", "forgotten turn"),
    turn("4", "old", "too old", time=5.0),
    turn("5", "gone", "forgotten session"),
    turn("6", "partial", "its session's record never comes"),
    turn("7", "emptied", "forgotten turn"),
    turn("8", "emptied", "a later turn"),
    stone("turn", "3"),
    stone("turn", "7"),
    stone("title", "claude:emptied"),
    stone("title", "claude:old"),
    stone("before", "10.000"),
    stone("session", "claude:gone"),
    stone("text", text_tombstone_key("hunter22")),
]


@pytest.mark.parametrize("seed", range(25))
def test_any_order_gives_the_same_store(seed, tmp_path):
    records = RECORDS + random.Random(seed).sample(RECORDS, seed % 5)
    random.Random(seed).shuffle(records)
    with Records(tmp_path, SESSIONS).writing() as db:
        for record in records:
            if isinstance(record, Tombstone):
                new = bury(db, [record])
                Writer(db).erase(new)
            elif isinstance(record, TurnRecord):
                merge(db, turns=[record])
            else:
                merge(db, [record])
        assert [(t.id, t.session, t.text) for t in queries.turns_where(db, "1")] == [
            ("1", "a", "final [FORGOTTEN]"),
            ("2", "a", "from r2"),
            ("6", "partial", "its session's record never comes"),
            ("8", "emptied", "a later turn"),
        ]
        titles = {s.id: s.title for s in queries.session_records(db) if s.title}
        assert titles == {"a": "About [FORGOTTEN]"}
        assert db.execute("SELECT count(*) FROM said_words").fetchone() == (4,)


def test_a_turn_comes_back_exactly_as_it_went_in(tmp_path):
    blocks = (
        Block("edit", "assistant", "new", "Edit", "c1", path="a.py", old_text="old", ok=False),
        Block("call", "user", "ls", "shell", "c2", shell=True),
    )
    record = replace(turn("1", "a", "", owner="Ann", subagent="helper", claim=3.5), blocks=blocks)
    with Records(tmp_path, SESSIONS).writing() as db:
        assert (merge(db, turns=[record]), merge(db, turns=[record])) == (1, 0)
        assert queries.turns_by_id(db, ["1", "absent"]) == [record]


def test_turn_ids_never_change():
    assert turn_id("claude", "abc") == "a130d9b46573d8f8"


def test_an_index_from_other_rules_is_rebuilt(tmp_path):
    with Records(tmp_path, SESSIONS).writing() as db:
        merge(db, turns=[turn("1", "a", "jittered")])
        db.execute("UPDATE said_words SET terms = 'outdated'")
        set_meta(db, "passages", "0 0")
        passages.make_current(db)
        assert db.execute("SELECT terms FROM said_words").fetchall() == [("jitter",)]


@pytest.mark.parametrize("text", ["word " * 900, "x" * 3000, "句子。" * 700, "A line.\n\n" * 300, "short"])
def test_passages_cover_a_text_and_fit_the_embedder(text):
    pieces = [text[start:end] for start, end in passages.cut(text)]
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= passages.PASSAGE_SIZE
