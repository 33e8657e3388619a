"""How a failure leaves a command: on stderr, with exit code 2, and with --json also on stdout."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise, takewhile

import click

from locator.errors import LocatorError
from locator.render.plain import to_json

_DISK_HINT = "Check free space and permissions, then run it again. `locator doctor` checks the store."


class PartlyDone(LocatorError):
    """A failure that has an answer too. With --json they are printed as one object."""

    def __init__(self, message: str, answer: object) -> None:
        super().__init__(message)
        self.answer = answer


class Failure(click.ClickException):
    exit_code = 2


def asks_for_json(args: Sequence[str]) -> bool:
    """Told from the words themselves, since a usage error leaves them unparsed."""
    options = list(takewhile(lambda word: word != "--", args))
    return "--json" in options or "--format=json" in options or ("--format", "json") in pairwise(options)


@contextmanager
def reported(as_json: bool) -> Iterator[None]:
    try:
        yield
    except (click.exceptions.Exit, click.Abort):
        raise
    except Exception as error:
        message = _message(error)
        if as_json:
            answer = json.loads(to_json(error.answer)) if isinstance(error, PartlyDone) else {}
            with suppress(OSError):
                click.echo(to_json(answer | {"error": message or f"A fault in locator: {error!r}"}))
        if message and not isinstance(error, click.UsageError):
            raise Failure(message) from None
        raise


def _message(error: Exception) -> str:
    """Empty for a fault of ours."""
    if isinstance(error, click.ClickException):
        return error.format_message()
    if isinstance(error, OSError | sqlite3.Error):
        return f"{error}. {_DISK_HINT}"
    return str(error) if isinstance(error, LocatorError) else ""
