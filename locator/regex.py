"""Patterns that are compiled on first use. A command imports dozens, and uses few of them."""

import re
from typing import Any, AnyStr, cast


class _Lazy:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`. Call its own methods: the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], _Lazy(pattern, flags))
