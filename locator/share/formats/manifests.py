"""A manifest makes one push visible. It is written last, and never changed or removed."""

import calendar
import hashlib
import os
import re
import time
from dataclasses import dataclass
from typing import Any

from locator.identity.people import PERSON
from locator.share.formats import wire
from locator.share.storage.base import PARTS, File

LARGEST_FILE = 64 << 20
RECORDS = "records"
"""In place of a corpus."""

_PART = rf"{PARTS}/[0-9a-f]{{16}}"
_STEM = r"(\d{8}T\d{6}Z)-[0-9a-f]{8}"
_NAME_TIME = "%Y%m%dT%H%M%SZ"
MANIFEST = re.compile(rf"{_PART}/{_STEM}\.json", re.ASCII)
_PIECE = re.compile(rf"{_PART}/{_STEM}-\d{{1,6}}\.(?:jsonl|lance)", re.ASCII)
_IN_DATASET = re.compile(r"/(?:data|_versions|_transactions)/\w[\w.-]{0,150}", re.ASCII)
_DRAFT = re.compile(r"/\.([^/]+)\.[0-9a-f]{8}\.tmp$")


class NewerFormat(wire.Malformed):
    pass


@dataclass(frozen=True)
class Piece:
    """A file of records, or a Lance dataset of vectors."""

    path: str
    rows: int
    files: dict[str, str]
    """Each file's SHA-256, by its path from the top of the remote."""
    holds: str = RECORDS
    """Or the name of a corpus."""
    model: str = ""

    @classmethod
    def of(cls, path: str, rows: int, files: list[File], holds: str = RECORDS, model: str = "") -> "Piece":
        return cls(path, rows, {name: checksum(data) for name, data in files}, holds, model)


@dataclass(frozen=True)
class Manifest:
    project: list[str]
    owner: str
    adds: list[Piece]
    removes: list[str]
    """Pieces, of any machine, that held something forgotten. What else they held is in `adds`."""
    person: str = ""
    """Of the replica that pushed. Readers that do not know the field pass over it."""

    def encode(self) -> bytes:
        body = {"format": wire.FORMAT, **vars(self), "adds": [vars(piece) for piece in self.adds]}
        return wire.encode(body | {"sha256": checksum(wire.encode(body))})

    @classmethod
    def decode(cls, path: str, data: bytes) -> "Manifest":
        body = wire.decode(data)
        check_format(body)
        claimed = body.pop("sha256", None)
        try:
            pieces = [Piece(**piece) for piece in body["adds"]]
            person = said if PERSON.fullmatch(said := str(body.get("person"))) else ""
            manifest = cls(body["project"], body["owner"], pieces, body["removes"], person)
            if claimed != checksum(wire.encode(body)):
                raise wire.Malformed("it does not match its checksum")
        except (KeyError, TypeError):
            raise wire.Malformed("it is not a manifest") from None
        if not (
            _are_strings(manifest.project) and _are_strings(manifest.removes) and all(map(_is_typed, pieces))
        ):
            raise wire.Malformed("it is not a manifest")
        strays = [name for name in manifest.removes if not _PIECE.fullmatch(name)]
        for piece in pieces:
            own = _PIECE.fullmatch(piece.path) and part_of(piece.path) == part_of(path)
            strays += [name for name in piece.files if not own or not _is_file_of(piece.path, name)]
        if strays:
            raise wire.Malformed(f"it names {strays[0][:200]!r}, which is outside its part of the remote")
        return manifest


def check_format(body: wire.Record) -> None:
    if type(found := body.get("format")) is int and found > wire.FORMAT:
        raise NewerFormat(f"has a newer format ({found})")
    if found != wire.FORMAT:
        raise wire.Malformed("it names no format")


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def new_stem(part: str) -> str:
    """What the names of one push's files begin with."""
    return f"{PARTS}/{part}/{name_time(time.time())}-{os.urandom(4).hex()}"


def name_time(when: float) -> str:
    return time.strftime(_NAME_TIME, time.gmtime(when))


def pushed_at(manifest: str) -> float:
    """By the pusher's clock. 0 for a name that is no time."""
    try:
        return calendar.timegm(time.strptime(manifest.split("/")[2].partition("-")[0], _NAME_TIME))
    except ValueError:
        return 0


def next_part(part: str) -> str:
    """Where a machine goes on when this part is full. Any release reads it, as if it were another's."""
    return checksum(part.encode())[:16]


def part_of(path: str) -> str:
    return path.split("/")[1]


def piece_of(file: str) -> tuple[str, str] | None:
    """The piece that a file, or a killed write's draft of it, belongs to; and when that was written."""
    name = _DRAFT.sub(r"/\1", file)
    found = _PIECE.match(name)
    return (found[0], found[1]) if found and _is_file_of(found[0], name) else None


def _is_file_of(piece: str, file: str) -> bool:
    if piece.endswith(".jsonl"):
        return file == piece
    return file.startswith(piece) and bool(_IN_DATASET.fullmatch(file, len(piece)))


def _are_strings(value: Any) -> bool:
    return type(value) is list and all(type(item) is str for item in value)


def _is_typed(piece: Piece) -> bool:
    return (
        type(piece.rows) is int
        and type(piece.files) is dict
        and bool(piece.files)
        and _are_strings([piece.path, piece.holds, piece.model, *piece.files.values()])
        and (piece.holds == RECORDS) == piece.path.endswith(".jsonl")
    )
