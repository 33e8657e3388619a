"""Short ways to read transcripts and look at what came out."""

import json

from locator.sessions.readers import detect, discover, read, read_bytes


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def read_records(*records):
    return read_bytes(jsonl(*records), name="session")


def read_path(path):
    return [read(source) for source in detect(path)]


def read_project(root):
    return [read(source) for source in discover([root])]


def turns(*readings):
    """Turns by native id, as a store would hold them."""
    return {
        turn.native_id: turn for reading in readings for found in reading.transcripts for turn in found.turns
    }


def blocks(*readings):
    return [block for turn in turns(*readings).values() for block in turn.blocks]


def typed(*readings):
    return [block.text for block in blocks(*readings) if (block.kind, block.origin) == ("text", "user")]
