"""The team server's tokens. Only their hashes are stored."""

import hashlib
import hmac
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from locator.errors import LocatorError
from locator.store.files import locked, write_atomically
from locator.workspace import data_home

_FORMAT = 1
_PREFIX = "locator_"
_MAX_NAME = 64


@dataclass(frozen=True)
class Token:
    id: str
    person: str
    access: str
    """ "read" or "write"."""
    created: str


class Tokens:
    """Read anew at each use, so that a running server follows `add` and `revoke` at once."""

    def __init__(self, folder: Path, checkout: Path | None = None) -> None:
        self._file = folder / "tokens.json"
        # One outlasts a damaged file that is deleted, the other a move of the checkout to another store.
        self._markers = [folder / "needs-token"]
        if checkout:
            self._markers.append(data_home() / "needs-token" / _hashed(str(checkout))[:32])

    def are_required(self) -> bool:
        """Whether there has ever been one. Only `add` creates the file, and `revoke` leaves it."""
        if required := any(file.exists() for file in (self._file, *self._markers)):
            self._mark()
        return required

    def all(self) -> list[Token]:
        return list(self._read().values())

    def find(self, secret: str) -> Token | None:
        wanted = _hashed(secret)
        return next((one for hash, one in self._read().items() if hmac.compare_digest(hash, wanted)), None)

    def add(self, person: str, *, write: bool = False) -> tuple[Token, str]:
        """The token and its secret, which cannot be had again."""
        person = person.strip()
        if not 0 < len(person) <= _MAX_NAME or not person.isprintable():
            raise LocatorError(f"A person's name has 1 to {_MAX_NAME} printable characters.")
        created = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        token = Token(secrets.token_hex(4), person, "write" if write else "read", created)
        secret = _PREFIX + secrets.token_hex(32)
        with self._changing() as tokens:
            tokens[_hashed(secret)] = token
        return token, secret

    def revoke(self, which: str) -> list[Token]:
        """One token by its id, or all of a person's."""
        with self._changing() as tokens:
            hashes = [hash for hash, one in tokens.items() if which in (one.id, one.person)]
            if not hashes:
                raise LocatorError(f"There is no token or person {which!r}. See `locator serve token list`.")
            return [tokens.pop(hash) for hash in hashes]

    def _read(self) -> dict[str, Token]:
        try:
            stored = json.loads(self._file.read_bytes())
            if stored["format"] > _FORMAT:
                raise LocatorError(f"{self._file} is from a newer locator. Upgrade this one.")
            return {hash: Token(**fields) for hash, fields in stored["tokens"].items()}
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError, KeyError, AttributeError):
            raise LocatorError(f"{self._file} is damaged. Delete it and add the tokens again.") from None

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Token]]:
        with locked(self._file.with_suffix(".lock")):
            tokens = self._read()
            yield tokens
            stored = {"format": _FORMAT, "tokens": {hash: asdict(one) for hash, one in tokens.items()}}
            write_atomically(self._file, json.dumps(stored, indent=1).encode())
            self._mark()

    def _mark(self) -> None:
        for marker in self._markers:
            with suppress(OSError):  # A read-only store keeps its file, which says the same.
                marker.parent.mkdir(exist_ok=True)
                marker.touch()


def _hashed(secret: str) -> str:
    """The secret is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
