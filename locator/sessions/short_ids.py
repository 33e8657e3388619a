"""How a session's id is shown. A hook calls this, so it imports little."""

import re


def short_session(session: str) -> str:
    """Enough of its id to show. Only a random one is told apart by its first eight characters."""
    if re.match(r"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-", session):
        return session[: 18 if session[14] == "7" else 8]
    return session
