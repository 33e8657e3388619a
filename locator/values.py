"""Takes values out of records that may have any shape. A value of the wrong type reads as empty.

orjson is loaded on use: `why` imports this module, and seldom has anything to parse.
"""

import hashlib
import json
from datetime import UTC, datetime
from typing import Any

Record = dict[str, Any]

_LARGEST_SECONDS = 1e11
"""As seconds this is the year 5138, so a larger number counts milliseconds."""


def parse(data: bytes | str) -> Any:
    """The JSON value, or None. Mends invalid UTF-8 and the half emoji that clipped output ends in."""
    import orjson  # noqa: PLC0415

    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        pass
    try:
        value = json.loads(data.decode("utf-8-sig", "replace") if isinstance(data, bytes) else data)
        return orjson.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return None


def parse_object(data: bytes | str | None) -> Record:
    return mapping(parse(data)) if data else {}


def dump(value: object) -> str:
    import orjson  # noqa: PLC0415

    return orjson.dumps(value).decode()


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def number(value: object) -> int:
    return value if isinstance(value, int) else 0


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def records(value: object) -> list[Record]:
    return [item for item in sequence(value) if isinstance(item, dict)]


def first_string(record: Record, *names: str) -> str:
    return next((value for name in names if (value := string(record.get(name)))), "")


def words(content: object) -> str:
    """The text of a message's content, be it a string or a list of parts. Images have none."""
    if isinstance(content, str):
        return content
    texts = (string(part) or string(mapping(part).get("text")) for part in sequence(content))
    return "\n".join(text for text in texts if text)


def seconds(value: object) -> float:
    """Seconds since the epoch, from ISO 8601, seconds or milliseconds. 0 when it is none of them."""
    if isinstance(value, str):
        try:
            moment = datetime.fromisoformat(value)
            value = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            return 0.0
    elif isinstance(value, int | float) and value > _LARGEST_SECONDS:
        value /= 1000
    return float(value) if isinstance(value, int | float) and 0 < value < _LARGEST_SECONDS else 0.0


def digest(*parts: object) -> str:
    """An id for a record that has none of its own, made of what all its copies share."""
    joined = "\0".join(map(str, parts))
    return hashlib.blake2b(joined.encode("utf-8", "replace"), digest_size=12).hexdigest()
