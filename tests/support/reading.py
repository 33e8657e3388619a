"""Short ways to read transcripts and look at what came out."""

import json

from locator.sessions.readers import AGENTS, detect, discover, read, read_bytes


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def read_records(*records):
    return read_bytes(jsonl(*records), name="session")


def read_path(path):
    return [read(source) for source in detect(path)]


def read_project(root):
    return [read(source) for source in discover([root], AGENTS)]


def turns(*readings):
    """Turns by native id, as a store would hold them."""
    return {
        turn.native_id: turn for reading in readings for found in reading.transcripts for turn in found.turns
    }


def blocks(*readings):
    return [block for turn in turns(*readings).values() for block in turn.blocks]


def typed(*readings):
    return [block.text for block in blocks(*readings) if (block.kind, block.origin) == ("text", "user")]


def claude_line(kind, uuid, content, **more):
    return {"type": kind, "uuid": uuid, "sessionId": "s", "message": {"content": content}, **more}


def rollout(*payloads, **header):
    """A Codex file's records, as the model saw them."""
    kinds = ("event_msg" if one["type"] == "patch_apply_end" else "response_item" for one in payloads)
    records = [("session_meta", {"id": "thread", **header}), *zip(kinds, payloads, strict=True)]
    return [{"timestamp": "2025-03-03T09:00:00Z", "type": kind, "payload": one} for kind, one in records]


def said_by(role, *texts):
    return {"type": "message", "role": role, "content": [{"text": text} for text in texts]}
