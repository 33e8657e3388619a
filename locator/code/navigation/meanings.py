"""What a name or an expression can stand for."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from locator.code.chunking.references import Span
from locator.code.navigation.scopes import Declaration, ScopedFile

P = ParamSpec("P")
T = TypeVar("T")
Path = tuple[str, ...]
"""A qualified name. Where files or folders are the modules, it starts with "/" and a module's stem."""


@dataclass(frozen=True)
class Namespace:
    """A module or a package, which need not be the project's. Any name that nothing declares is one."""

    path: Path
    guessed: bool = False
    """It may as well be a variable that is inherited or implied."""
    around: Path = ()
    """The package in which it was named, and to which it may be relative."""

    @property
    def stem(self) -> str | None:
        return self.path[0][1:] if self.path and self.path[0].startswith("/") else None


@dataclass(frozen=True)
class Foreign:
    """Something of the language or of a library. A container may hold the project's own objects."""

    is_container: bool = False
    element_type: tuple[ScopedFile, Span] | None = None
    gives_anything: bool = False
    """It is a member of a container."""


@dataclass(frozen=True)
class Literal:
    """An object that is written out in braces."""

    file: ScopedFile
    start: int


@dataclass(frozen=True)
class Unknown:
    missing_from: Declaration | None = None
    """For a member that the receiver's class lacks: that class. The object may still be of a subclass."""


Meaning = Declaration | Namespace | Foreign | Literal | Unknown
Meanings = list[Meaning]
UNKNOWN, FOREIGN, CONTAINER = Unknown(), Foreign(), Foreign(is_container=True)


def declarations_in(meanings: Meanings) -> list[Declaration]:
    return [one for one in meanings if isinstance(one, Declaration)]


def is_unknown(meanings: Meanings) -> bool:
    return any(isinstance(one, Unknown) for one in meanings)


class Memo:
    """Base of a class with `remembered` methods."""

    def __init__(self) -> None:
        self.answers: dict[Hashable, list[Any]] = {}


def remembered(method: Callable[P, list[T]]) -> Callable[P, list[T]]:
    """Works each answer out once. Where declarations go in a circle, it is empty."""

    @wraps(method)
    def answer(*args: P.args, **kwargs: P.kwargs) -> list[T]:
        memo, key = args[0], (method, *args[1:])
        assert isinstance(memo, Memo) and not kwargs
        if key not in memo.answers:
            memo.answers[key] = []
            try:
                memo.answers[key] = list(dict.fromkeys(method(*args, **kwargs)))
            except RecursionError:
                del memo.answers[key]
                raise
        return memo.answers[key]

    return answer
