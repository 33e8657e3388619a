"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the steps done and the steps in all. It may raise to stop the work."""


def no_progress(stage: str, done: int, total: int) -> None:
    """For work that nobody watches."""
