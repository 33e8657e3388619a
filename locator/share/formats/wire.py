"""Records as they travel: one JSON object a line, the same in an export and in a remote."""

import hashlib
import re
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields
from functools import partial
from io import BufferedReader
from typing import Any, NamedTuple, get_args

import orjson

from locator.errors import LocatorError
from locator.memory.entries import MARK, VERSION, Version, from_dict, to_dict
from locator.memory.storing import exchange
from locator.memory.storing.excerpts import MESSAGE
from locator.sessions.model import Block, BlockKind, Role
from locator.sessions.schema import SessionRecord, TurnRecord, session_key
from locator.sessions.times import DAY, LATEST
from locator.store.tombstones import Tombstone
from locator.text import decode as decode_text

FORMAT = 1
SESSION, TURN, TOMBSTONE, WRITE = "session", "turn", "tombstone", "write"
SHARED = (TOMBSTONE, VERSION, MARK, SESSION, TURN)
EXPORTED = (*SHARED, MESSAGE, WRITE)

Record = dict[str, Any]
_Rule = Callable[[Any], object]

_LONGEST_LINE = 512 << 20
_LONGEST_NAME = 4096
_LARGEST_COUNT = 10**12
_LARGEST_CLAIM = 2 * LATEST
_TEXT_KEY = re.compile(r"([1-9]\d{0,4}):\d{1,5}:[0-9a-f]{32}:[0-9a-f]{64}")
_LONGEST_FORGOTTEN = 1 << 15
_TIME_KEY = re.compile(r"\d{1,12}(\.\d+)?")
_PLAIN_BLOCK = {one.name: one.default for one in fields(Block)}


class Malformed(LocatorError):
    """The caller adds where the record was."""


class Label(NamedTuple):
    """All that is remembered of a record in a remote."""

    key: str
    rank: str
    """Tells versions of one record apart."""
    parent: str
    """The session or the memory that it belongs to."""


def encode(record: Mapping[str, Any]) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SORT_KEYS)


def decode(line: bytes) -> Record:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        raise Malformed("it is not JSON") from None
    if not isinstance(record, dict):
        raise Malformed("it is not a JSON object")
    return record


def lines_of(stream: BufferedReader) -> Iterator[bytes]:
    """Trimmed, and in UTF-8, however an editor, a shell or git has saved them. A checksum confirms it."""
    # In UTF-16 the byte of a line end may be half of any character.
    wide = b"\0" in stream.peek(4)[:4]
    for data in [stream.read(_LONGEST_LINE)] if wide else iter(partial(stream.readline, _LONGEST_LINE), b""):
        if (text := decode_text(data)) is None:
            yield data
        else:
            yield from (line.strip().encode(errors="replace") for line in text.removesuffix("\n").split("\n"))


def digest(record: Record) -> int:
    return int.from_bytes(hashlib.blake2b(encode(record), digest_size=8).digest(), "little", signed=True)


def from_session(session: SessionRecord) -> Record:
    return {"type": SESSION, **_fields(session)}


def from_turn(turn: TurnRecord) -> Record:
    blocks = [{k: v for k, v in _fields(b).items() if v != _PLAIN_BLOCK[k]} for b in turn.blocks]
    return {"type": TURN, **_fields(turn), "blocks": blocks}


def from_tombstone(stone: Tombstone) -> Record:
    return {"type": TOMBSTONE, **stone._asdict()}


def values(record: Record) -> Record:
    return {name: value for name, value in record.items() if name != "type"}


def to_turn(record: Record) -> TurnRecord:
    return TurnRecord(**values(record | {"blocks": tuple(Block(**block) for block in record["blocks"])}))


def turn_rank(session: str, claim: float, version: int, replica: str) -> str:
    return f"{version} {replica} {claim:.3f} {session}"


def label(record: Record) -> Label:
    kind = record["type"]
    if kind == TURN:
        rank = turn_rank(record["session"], record["claim"], record["version"], record["replica"])
        return Label(f"{TURN}:{record['id']}", rank, session_key(record["agent"], record["session"]))
    if kind == SESSION:
        key = session_key(record["agent"], record["id"])
        return Label(f"{SESSION}:{key}", f"{record['version']} {record['replica']}", key)
    if kind == TOMBSTONE:
        return Label(f"{TOMBSTONE}:{record['kind']}:{record['key']}", "", "")
    rank = f"{record['count']} {record['time']:.3f}" if kind == MARK else ""
    return Label(f"{kind}:{record['id']}", rank, record["memory"])


def map_text(record: Record, change: Callable[[str], str]) -> Record:
    """With `change` applied to every piece of free text."""

    def changed(part: Record, *names: str) -> Record:
        return part | {name: change(part[name]) for name in names if part.get(name)}

    kind = record["type"]
    if kind == TURN:
        return record | {"blocks": [changed(b, "text", "old_text", "path") for b in record["blocks"]]}
    if kind == SESSION:
        return changed(record, "title", "branch", "root")
    if kind == MESSAGE:
        return changed(record, "title", "text", "source")
    if kind == VERSION and isinstance(version := from_dict(record), Version):
        return to_dict(version.cleaned(change))
    return record


def checked(line: bytes, types: tuple[str, ...]) -> Record:
    """A record from elsewhere, with every field of the right type and size."""
    record = decode(line)
    kind = record.get("type")
    if kind not in types:
        raise Malformed(f"it has the unknown type {str(kind)[:40]!r}")
    if kind in (VERSION, MARK):
        try:
            exchange.checked(record)
        except LocatorError:
            raise Malformed("it is not a valid memory") from None
        return record
    _check_fields(values(record), _RULES[kind], _RULES[kind])
    if kind == TURN:
        for block in record["blocks"]:
            _check_fields(block, _BLOCK, ("kind", "origin"))
    if kind == TOMBSTONE and not _is_sound_key(record["kind"], record["key"]):
        raise Malformed("its key is not valid")
    return record


def texts_of(record: Record) -> list[str]:
    """All that `map_text` reaches."""
    texts: list[str] = []

    def collect(text: str) -> str:
        texts.append(text)
        return text

    map_text(record, collect)
    return list(filter(None, texts))


def _fields(one: Any) -> Record:
    return {name: getattr(one, name) for name in one.__slots__}


def _check_fields(record: Record, rules: Mapping[str, _Rule], required: Any) -> None:
    for name in (*required, *record):
        if name not in record or name not in rules or not rules[name](record[name]):
            raise Malformed(f"its field {name[:40]!r} is missing, unknown or not valid")


def _is_sound_key(kind: str, key: str) -> bool:
    if kind == "text":
        return bool((found := _TEXT_KEY.fullmatch(key)) and int(found[1]) < _LONGEST_FORGOTTEN)
    # A time to come would keep out conversations that have not been held yet.
    return kind != "before" or bool(_TIME_KEY.fullmatch(key) and float(key) < time.time() + DAY)


def _text(value: Any) -> bool:
    return type(value) is str


def _name(value: Any) -> bool:
    return type(value) is str and len(value) <= _LONGEST_NAME and "\0" not in value


def _given(value: Any) -> bool:
    return _name(value) and bool(value)


def _id(value: Any) -> object:
    return type(value) is str and re.fullmatch(r"[0-9a-f]{16}", value)


def _count(value: Any) -> bool:
    return type(value) is int and 0 <= value < _LARGEST_COUNT


def _time(value: Any) -> bool:
    return type(value) in (int, float) and bool(0 <= value <= LATEST)


def _one_of(*choices: object) -> _Rule:
    return lambda value: any(value == choice and type(value) is type(choice) for choice in choices)


_MADE_BY: dict[str, _Rule] = {"owner": _name, "replica": _name}
_BLOCK: dict[str, _Rule] = {
    **dict.fromkeys(("text", "old_text", "tool", "call_id", "path"), _text),
    "kind": _one_of(*get_args(BlockKind)),
    "origin": _one_of(*get_args(Role)),
    "shell": _one_of(True, False),
    "ok": _one_of(True, False, None),
}
_RULES: dict[str, dict[str, _Rule]] = {
    SESSION: {
        **dict.fromkeys(("root", "branch", "title", "forked_from"), _text),
        **_MADE_BY,
        "agent": _given,
        "id": _given,
        "version": _count,
    },
    TURN: {
        **_MADE_BY,
        "id": _id,
        "agent": _given,
        "session": _given,
        "role": _one_of(*get_args(Role)),
        "time": _time,
        "seq": _count,
        "subagent": _text,
        "version": _count,
        "claim": lambda value: type(value) in (int, float) and 0 <= value <= _LARGEST_CLAIM,
        "blocks": lambda value: type(value) is list and all(type(block) is dict for block in value),
    },
    TOMBSTONE: {**_MADE_BY, "kind": _given, "key": _given, "time": _time},
    MESSAGE: {"id": _given, "source": _text, "title": _text, "text": _text, "time": _time},
    WRITE: {"time": _time, "actor": _name, "action": _name, "subject": _text, "records": _count},
}
