"""Makes the standard streams on Windows behave as commands expect them to."""

import errno
import io
import sys
from typing import Any


class _Output(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:  # What a pipe says there once its reader has left.
                raise BrokenPipeError from None
            raise


def mend_streams() -> None:
    # NUL passes for a terminal, so an agent's command would ask questions, or open an editor.
    if _is_redirected(sys.stdin) and sys.stdin.isatty():
        sys.stdin = io.TextIOWrapper(io.BytesIO(), "utf-8")
    if _is_redirected(sys.stdout):
        # Lines end as git's do, so that no carriage return sticks to a path in `$(...)` or xargs.
        output = io.BufferedWriter(_Output(sys.stdout.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(output, "utf-8", newline="\n")


def _is_redirected(stream: object) -> bool:
    """A console has a class of its own."""
    binary = getattr(stream, "buffer", None)
    return isinstance(getattr(binary, "raw", binary), io.FileIO)
