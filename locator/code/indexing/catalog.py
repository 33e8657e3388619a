"""Plain look-ups in the code index."""

import posixpath
import sqlite3
from collections import Counter, defaultdict

from locator.code.indexing.packing import unpacked_lines
from locator.code.results import CodeReport, Skipped
from locator.store.sqlite import meta

_EXAMPLES = 3


def version(db: sqlite3.Connection) -> str:
    return meta(db, "version")


def lines_of(db: sqlite3.Connection, file_id: int) -> list[str]:
    return unpacked_lines(db.execute("SELECT text FROM texts WHERE id = ?", (file_id,)).fetchone()[0])


def verify(db: sqlite3.Connection) -> None:
    """Raises as for any corruption, so that the index is rebuilt."""
    (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise sqlite3.DatabaseError(f"malformed code index: {verdict}")


def report(db: sqlite3.Connection, parsed: int) -> CodeReport:
    languages: Counter[str] = Counter()
    plain, problems = [], {}
    skipped = defaultdict(list)
    for path, reason, language, problem in db.execute(
        "SELECT path, skipped, language, problem FROM files ORDER BY path"
    ):
        if reason:
            skipped[reason].append(path)
            continue
        languages[language] += 1
        if language == "text":
            plain.append(path)
        if problem:
            problems[language] = problem
    return CodeReport(
        files=languages.total(),
        symbols=db.execute("SELECT count(*) FROM symbols").fetchone()[0],
        chunks=db.execute("SELECT count(*) FROM chunks").fetchone()[0],
        languages=dict(languages.most_common()),
        text_extensions=_by_extension(plain),
        skipped=[Skipped(why, len(of), _by_extension(of), of[:_EXAMPLES]) for why, of in skipped.items()],
        grammar_problems=problems,
        parsed=parsed,
    )


def _by_extension(files: list[str]) -> dict[str, int]:
    return dict(Counter(posixpath.splitext(path)[1] or "(none)" for path in files).most_common())
