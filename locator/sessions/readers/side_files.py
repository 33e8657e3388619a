"""Small files beside a transcript, and transcripts that lie in a project, where anyone may have put them."""

import os
from pathlib import Path


def content(path: Path) -> bytes:
    """Empty for what is missing, or no plain file."""
    try:
        return path.read_bytes() if path.is_file() else b""
    except (OSError, ValueError):
        return b""


def is_really_in(path: Path, root: Path) -> bool:
    """A link that came with a clone could lead to another project's conversations."""
    return os.path.realpath(path) == os.path.join(os.path.realpath(root), path.relative_to(root))
