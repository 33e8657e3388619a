"""A store's memories and excerpts as sources for `recall`, `get` and `forget`, and as a corpus."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from locator.memory.entries import VERSION, Version
from locator.memory.kinds import DOCUMENT, KINDS
from locator.memory.reading.views import Viewer
from locator.memory.results import Memory
from locator.memory.storing import excerpts, ledger
from locator.memory.storing.excerpts import EXCERPT, MESSAGE, SECTION, Excerpt
from locator.memory.storing.state import History
from locator.search import words
from locator.search.corpus import Corpus, text_key
from locator.search.fusion import Candidate, TermCounts, count_terms
from locator.sessions.recalling.sources import Filters, Match, RecallSource, Request
from locator.sessions.results import Passage, RecallHit
from locator.sessions.storing.digest import shorten
from locator.sessions.times import iso
from locator.store.cache import LISTED
from locator.store.records import Records
from locator.store.sqlite import meta

PROPOSAL = "proposal"
"""As a kind for `recall`: the one way in which a proposal is found."""
REVIEWED_BOOST = 1.5
UNREVIEWED_BOOST = 1.1
STALE_BOOST = 0.6
GLOBAL_BOOST = 0.85
TRIGGER_BOOST = 2.0
LINK_BOOST = 1.3
USE_BOOST = 0.02
"""For each of its first ten uses."""
MESSAGE_BOOST = 0.8
_HIT_SIZE = 1_200
_LINKED_TURNS = 5
_LINKED_SECONDS = 900
_MOST_LINKED = 20
_LABEL_SIZE = 60
_PATH = re.compile(r"(?<![\w.-])[\w.-]+[./][\w./-]*\w")


def memory_corpus(records: Records, name: str = "memories") -> Corpus:
    live = f"status = 'accepted' AND kind != '{DOCUMENT}'"

    def version() -> str:
        with records.reading() as db:
            return meta(db, ledger.STAMP)

    def keys() -> list[int]:
        query = f"SELECT key FROM memories WHERE {live} UNION ALL SELECT key FROM excerpts"
        with records.reading() as db:
            return [key for (key,) in db.execute(query)]

    def texts(wanted: Sequence[int]) -> dict[int, str]:
        with records.reading() as db:
            own = [
                past.shown.searched
                for past in ledger.histories(db, f"{live} AND key IN {LISTED}", json.dumps(list(wanted)))
            ]
            own += [one.searched for one in excerpts.select(db, f"key IN {LISTED}", json.dumps(list(wanted)))]
        return {text_key(text): text for text in own}

    return Corpus(name, records.folder / "vectors" / "memories", version, keys, texts)


def memory_source(
    records: Records, viewer: Viewer, hidden: Callable[[Version], bool] | None = None
) -> RecallSource:
    """`hidden` leaves some out."""
    return RecallSource(
        ("memory", *KINDS, PROPOSAL, DOCUMENT, SECTION, MESSAGE),
        partial(_candidates, records, viewer, hidden),
        partial(_counts, records),
        memory_corpus(records),
    )


def triggered(db: sqlite3.Connection, query: str) -> set[str]:
    said = f" {' '.join(words.terms(query))} "
    return {
        id
        for (id,) in db.execute(
            "SELECT memory FROM memory_triggers WHERE instr(?, ' ' || terms || ' ')", (said,)
        )
    }


def _counts(records: Records, terms: Sequence[str]) -> TermCounts:
    with records.reading() as db:
        own, other = (count_terms(db, table, terms) for table in ("memory_words", "excerpt_words"))
    return TermCounts(
        own.texts + other.texts, {term: own.holding[term] + other.holding[term] for term in terms}
    )


def _candidates(
    records: Records, viewer: Viewer, hidden: Callable[[Version], bool] | None, request: Request
) -> Iterator[Candidate[RecallHit]]:
    filters = request.filters
    kinds = [kind for kind in KINDS if kind in filters.kinds]
    proposals = PROPOSAL in filters.kinds
    accepted = bool(not filters.kinds or kinds or "memory" in filters.kinds)
    kinds = kinds if kinds and "memory" not in filters.kinds else list(KINDS)
    condition = f"""(status = 'accepted' AND {accepted:d} OR waiting AND {proposals:d}) AND kind IN {LISTED}
        AND time >= ? AND (? = '[]' OR agent IN {LISTED})"""
    values = (json.dumps(kinds), filters.since, *[json.dumps(filters.agents)] * 2)
    with records.reading() as db:
        fired, linked = triggered(db, request.query), _linked(db, request, viewer.scope)
        numbers = _matching(db, "memories", "memory_words", request, condition, values)
        found = ledger.histories(
            db,
            f"(n IN {LISTED} OR id IN {LISTED}) AND {condition}",
            *(json.dumps(numbers), json.dumps([*fired, *linked]), *values),
        )
        others = _excerpts(db, request)
    for past in found:
        versions = [past.current] if accepted and past.current and past.current.state == "active" else []
        for version in [*versions, *(past.proposals if proposals else ())]:
            if not (hidden and hidden(version)):
                memory = viewer.memory(past, version)
                if _concerns(memory, filters):
                    yield _candidate(past, version, memory, memory.id in fired, memory.id in linked)
    for one in others:
        text = shorten(one.text, _HIT_SIZE)
        hit = RecallHit(
            one.id, one.kind, text, time=iso(one.time), title=one.title, clipped=text != one.text.strip()
        )
        boost = MESSAGE_BOOST if one.kind == MESSAGE else 1.0
        yield Candidate(one.id, hit, one.searched, text_key(one.searched), one.time, boost=boost)


def _candidate(
    past: History, version: Version, memory: Memory, fired: bool, linked: bool
) -> Candidate[RecallHit]:
    proposed = memory.status == "proposed"
    whole = memory.text + (f"\nWhy: {memory.why}" if memory.why else "")
    remarks = (memory.key, f"proposed {memory.kind}" * proposed, memory.stale_reason)
    title = ", ".join(filter(None, (*remarks, f"from the unmerged branch {memory.branch}" * memory.unmerged)))
    hit = RecallHit(
        memory.version if proposed else memory.id,
        PROPOSAL if proposed else memory.kind,
        shorten(whole, _HIT_SIZE),
        agent=memory.source.partition("agent:")[2] or None,
        time=memory.time,
        title=title,
        owner=memory.owner,
        scope=memory.scope,
        stale=memory.stale,
        clipped=len(whole) > _HIT_SIZE,
    )
    boost = REVIEWED_BOOST if memory.source.startswith("user") else UNREVIEWED_BOOST
    for applies, factor in (
        (memory.stale, STALE_BOOST),
        (memory.scope == "global", GLOBAL_BOOST),
        (fired, TRIGGER_BOOST),
        (linked, LINK_BOOST),
        (memory.confidence is not None, 0.7 + 0.5 * (memory.confidence or 0)),
    ):
        boost *= factor if applies else 1
    boost *= 1 + USE_BOOST * min(memory.uses, 10)
    text, key = ledger.keyword_text(version), text_key(version.searched)
    return Candidate(hit.id, hit, text, key, past.confirmed(version), boost=boost, certain=fired or linked)


def _matching(
    db: sqlite3.Connection, table: str, index: str, request: Request, condition: str, values: Sequence[object]
) -> list[int]:
    query = f"""SELECT n FROM {index} CROSS JOIN {table} ON n = {index}.rowid
        WHERE {index} MATCH ? AND {condition} ORDER BY bm25({index}) LIMIT ?"""
    rows = (
        db.execute(query, (words.match_expression(request.terms), *values, request.limit))
        if request.terms
        else ()
    )
    near = db.execute(f"SELECT n FROM {table} WHERE key IN {LISTED}", (json.dumps(request.keys),))
    return [number for (number,) in (*rows, *near)]


def _linked(db: sqlite3.Connection, request: Request, scope: str) -> set[str]:
    """Those on a symbol or file that the query names, or that came out of a turn which has all its words."""
    names = [word.strip("?!.,;:()`'\"") for word in request.query.split()]
    # A plain word may be the name of a symbol by chance.
    names = [name for name in names if len(names) == 1 or not (name.isalpha() and name[1:].islower())]
    query = f"""SELECT memory FROM memory_anchors a, json_each(?) WHERE value != ''
        AND (name = value OR substr('/' || a.path, -length(value) - 1) = '/' || value) LIMIT {_MOST_LINKED}"""
    found = {id for (id,) in db.execute(query, (json.dumps(names),))}
    if scope == "project" and len(request.terms) > 1:
        query = f"""SELECT m.id FROM memories m JOIN (
                SELECT s.id, t.time FROM said_words CROSS JOIN passages p ON p.n = said_words.rowid
                CROSS JOIN turns t ON t.n = p.turn CROSS JOIN sessions s ON s.n = t.session
                WHERE said_words MATCH ? ORDER BY bm25(said_words) LIMIT {_LINKED_TURNS}) said
            ON m.session = said.id WHERE EXISTS (SELECT 1 FROM memory_entries e WHERE e.memory = m.id
                AND e.type = '{VERSION}' AND e.time - said.time BETWEEN 0 AND {_LINKED_SECONDS})
            LIMIT {_MOST_LINKED}"""
        if db.execute("SELECT 1 FROM memories WHERE session != '' LIMIT 1").fetchone():
            found |= {id for (id,) in db.execute(query, (words.match_expression(request.terms, "AND"),))}
    return found


def _excerpts(db: sqlite3.Connection, request: Request) -> list[Excerpt]:
    filters = request.filters
    wanted = {SECTION if kind == DOCUMENT else kind for kind in filters.kinds or (SECTION, MESSAGE)}
    if filters.agents or filters == Filters(kinds=("memory",)):
        return []
    condition = f"kind IN {LISTED} AND time >= ? AND {excerpts.alive()}"
    values = (json.dumps(list(wanted)), filters.since)
    numbers = _matching(db, "excerpts", "excerpt_words", request, condition, values)
    found = excerpts.select(db, f"n IN {LISTED} AND {condition}", json.dumps(numbers), *values)
    files = ((one, one.title.partition(" › ")[0]) for one in found)
    return [
        one
        for one, file in files
        if (not filters.file or _is_within(file, filters.file))
        and (not filters.paths or (one.kind == SECTION and filters.paths(file)))
    ]


def _concerns(memory: Memory, filters: Filters) -> bool:
    """By its anchors, or by a path in its text."""
    file, anchored = filters.file, [anchor.path for anchor in memory.anchors]
    if file and not (file in memory.text or any(_is_within(path, file) for path in anchored)):
        return False
    return not filters.paths or any(map(filters.paths, [*anchored, *_PATH.findall(memory.text)]))


def _is_within(path: str, place: str) -> bool:
    return f"{path}/".startswith(f"{place}/")


def matches(records: Records, prefix: str, open_memory: Callable[[str], Passage]) -> list[Match]:
    """A version's id stands for its memory."""
    versions = f"SELECT memory FROM memory_entries WHERE id {ledger.STARTS} AND type = '{VERSION}'"
    with records.reading() as db:
        pasts = ledger.histories(db, f"id {ledger.STARTS} OR id IN ({versions}) LIMIT 6", prefix)
        others = excerpts.select(db, f"id {ledger.STARTS} AND {excerpts.alive()} LIMIT 6", prefix)
    found = []
    for past in pasts:
        one = past.shown
        name = next(
            id
            for id in (one.memory, *past.versions)
            if id.startswith(prefix) or id == list(past.versions)[-1]
        )
        found.append(_match(name, one, lambda around, name=name: open_memory(name), (VERSION, one.memory)))
    return found + [
        _match(one.id, one, partial(_open_excerpt, records, one), (EXCERPT, one.id)) for one in others
    ]


def passage_of(memory: Memory) -> Passage:
    lines = [memory.text, *([f"Why: {memory.why}"] if memory.why else [])]
    lines += [f"At: {a.path}:{a.start_line}-{a.end_line} {a.symbol}".rstrip() for a in memory.anchors]
    remarks = (
        memory.key,
        memory.status * (memory.status != "accepted"),
        "global" * (memory.scope == "global"),
        f"stale: {memory.stale_reason}" * memory.stale,
        f"from the unmerged branch {memory.branch}" * memory.unmerged,
    )
    return Passage(
        memory.id,
        memory.kind,
        "\n".join(lines),
        agent=memory.source.partition("agent:")[2] or None,
        time=memory.time,
        title=", ".join(filter(None, remarks)),
        owner=memory.owner,
        notes=[f"`locator memory show {memory.id[:8]}` has its versions and links."],
    )


def _match(id: str, one: Version | Excerpt, opened: Callable[..., Passage], stone: tuple[str, str]) -> Match:
    return Match(id, one.kind, shorten(" ".join(one.text.split()), _LABEL_SIZE), opened, lambda: [stone])


def _open_excerpt(records: Records, one: Excerpt, around: int) -> Passage:
    with records.reading() as db:
        query = "SELECT id, title FROM excerpts WHERE kind = ? AND source = ? ORDER BY n"
        order = db.execute(query, (one.kind, one.source)).fetchall()
    at = next((place for place, (id, _) in enumerate(order) if id == one.id), 0)
    beside = [
        f"{'Before' if place < at else 'After'}: {title}  (locator get {id[:8]})"
        for place, (id, title) in enumerate(order)
        if 0 < abs(place - at) <= around
    ]
    return Passage(one.id, one.kind, one.text, time=iso(one.time), title=one.title, notes=beside)
