"""Whether a new text says an old one again."""

import re
import sqlite3

from locator.memory.entries import VERSION, Version, derived_id
from locator.memory.storing import ledger
from locator.memory.storing.state import History
from locator.search import words
from locator.store.tombstones import tombstone

KEPT_SHARE = 0.7
"""Of the longer text's words, so many must be in the shorter."""
ALIKE = 0.6
_CANDIDATES = 12
_RAREST_TERMS = 6
_ARTICLES = {"a", "an", "the"}
# One of these more or less makes it another statement.
_DECISIVE = frozenset(
    """no not never none nor neither without cannot avoid stop stopped only except unless
    instead longer rarely seldom
    if when before after until or zero one two three four five six seven eight nine ten twice half old
    nicht kein keine nie ne pas jamais sin sem nunca non nao não niet не нет""".split()  # noqa: SIM905
)


def is_restatement(old: str, new: str) -> bool:
    """The same words in the same order, give or take a few that are no number, name or negation."""
    shorter, longer = sorted((_words(old), _words(new)), key=len)
    if not shorter or len(shorter) < KEPT_SHARE * len(longer):
        return old == new
    wanted = iter(stem for stem, _ in shorter)
    following = next(wanted, None)
    for stem, plain in longer:
        if stem == following:
            following = next(wanted, None)
        elif not plain:
            return False
    return following is None


def likeness(old: str, new: str) -> float:
    ours, theirs = (set(words.query_terms(text)) for text in (old, new))
    return len(ours & theirs) / (len(ours | theirs) or 1)


def neighbours(db: sqlite3.Connection, version: Version) -> list[History]:
    """Live memories of its kind that share its rarest words."""
    held = "SELECT count(*) FROM memory_words WHERE memory_words MATCH ?"
    counts = {
        t: db.execute(held, (words.match_expression([t]),)).fetchone()[0]
        for t in words.query_terms(version.text)
    }
    rarest = sorted(filter(counts.get, counts), key=counts.__getitem__)[:_RAREST_TERMS]
    if not rarest:
        return []
    query = f"""SELECT m.id FROM memory_words CROSS JOIN memories m ON m.n = memory_words.rowid
        WHERE memory_words MATCH ? AND m.kind = ? ORDER BY bm25(memory_words) LIMIT {_CANDIDATES}"""
    rows = db.execute(query, (words.match_expression(rarest), version.kind)).fetchall()
    return [ledger.history(db, id) for (id,) in rows]


def restates(old: Version, new: Version) -> bool:
    places = [{(a.path, a.breadcrumb or a.shape) for a in version.anchors} for version in (old, new)]
    if all(places) and not places[0] & places[1]:
        return False
    return old.text == new.text if new.kind == "command" else is_restatement(old.text, new.text)


def has_own_word(db: sqlite3.Connection, kind: str, key: str, text: str) -> bool:
    """Whether an accepted memory has this key, or says much the same."""
    accepted = "SELECT 1 FROM memories WHERE id = ? AND status = 'accepted'"
    if key and db.execute(accepted, (keyed_id(db, kind, key),)).fetchone():
        return True
    near = [past.current for past in neighbours(db, Version("", "", kind, text))]
    return any(one and one.state == "active" and likeness(one.text, text) >= ALIKE for one in near)


def keyed_id(db: sqlite3.Connection, kind: str, key: str) -> str:
    """The same on every machine, so that their edits meet. A forgotten key can be used again."""
    id = derived_id(kind, key.casefold() if kind == "fact" else key)
    while tombstone(db, VERSION, id):
        id = derived_id(id)
    return id


def _words(text: str) -> list[tuple[str, bool]]:
    """Each word's stem, and whether it is a plain word that could be left out."""
    found = []
    for place, raw in enumerate(text.split()):
        word = re.sub(r"^[(\"'`“‘]+|[)\"'`”’.,;:!?]+$", "", raw)
        lower = word.lower()
        if word and (word if place else lower) not in _ARTICLES:
            plain = word.isalpha() and (word.islower() or (not place and word.istitle()))
            found.append((words.stem(lower) if word.isalpha() else lower, plain and lower not in _DECISIVE))
    return found
