"""Stores records as if they had come from another machine."""

from locator.sessions.storing.writing import Writer


def merge(db, sessions=(), turns=()):
    """Counts the turns that changed."""
    writer = Writer(db)
    for session in sessions:
        writer.put_session(session)
    stored = sum(writer.put_turn(turn) for turn in turns)
    writer.finish()
    return stored
