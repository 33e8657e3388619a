"""What the pages keep between two requests, in memory only."""

import threading
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """The latest `most` values, by key."""

    def __init__(self, most: int) -> None:
        self.lock = threading.RLock()
        """Held by whoever looks for a value and, if it is missing, makes it."""
        self._most = most
        self._values: dict[str, T] = {}

    def get(self, key: str) -> T | None:
        return self._values.get(key)

    def put(self, key: str, value: T) -> None:
        with self.lock:
            self._values.pop(key, None)
            self._values[key] = value
            if len(self._values) > self._most:
                del self._values[next(iter(self._values))]
