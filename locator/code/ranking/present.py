"""A ranked chunk as a result: a clipped snippet that shows the lines that matched."""

import re
import textwrap

from locator.code.ranking.lookup import Named
from locator.code.ranking.query import Query
from locator.code.ranking.rank import Ranked
from locator.code.ranking.signals import closeness, exactness
from locator.code.results import CodeHit
from locator.search.words import terms_by_line

_SNIPPET_LINES = 4
_SNIPPET_WIDTH = 160
_LINE_SEARCHED = 2000


def present(hit: Ranked, query: Query, *, explain: bool) -> CodeHit:
    one = hit.candidate
    text = one.file.read_lines()
    lines = {n: text[n - 1] for n in range(one.start_line, one.end_line + 1) if text[n - 1].strip()}
    # A chunk may hold several definitions; the one that was asked for names the result.
    named = max(one.named, key=lambda named: exactness(query, named), default=None)
    if named is None or not exactness(query, named):
        named = max(one.near, key=lambda named: closeness(query, named), default=None)
    if named is None or named.name_line not in lines:
        named = Named(one.symbol, one.kind, one.breadcrumb, 0, one.name_line if one.name_line in lines else 0)
    pointed_at = one.line if one.line in lines else 0
    shown = _telling_lines(lines, [named.name_line, pointed_at], one.file.idf)
    line = pointed_at or named.name_line or shown[0]
    shown.sort()
    dedented = textwrap.dedent("\n".join(lines[n].expandtabs(4).rstrip() for n in shown)).split("\n")
    return CodeHit(
        path=one.file.path,
        start_line=one.start_line,
        end_line=one.end_line,
        symbol=named.name,
        kind=named.kind,
        breadcrumb=named.breadcrumb,
        score=round(hit.score, 3),
        snippet="\n".join(_clipped(line, query.terms) for line in dedented),
        repo=one.file.repo,
        language=one.file.language,
        line=line,
        column=len(lines[line]) - len(lines[line].lstrip()) + 1,
        snippet_lines=tuple(shown),
        signals=_largest_first(hit.parts) if explain else {},
    )


def _telling_lines(lines: dict[int, str], first: list[int], idf: dict[str, float]) -> list[int]:
    """Those of `first` that are not 0, then the lines that add most of the query's words, best first."""
    found = terms_by_line({n: line[:_LINE_SEARCHED] for n, line in lines.items()}, idf)
    shown = list(dict.fromkeys(filter(None, first)))
    seen = {term for number in shown for term in found.pop(number)}
    while len(shown) < _SNIPPET_LINES and (adding := [n for n, own in found.items() if not own <= seen]):
        best = max(adding, key=lambda n: sum(idf[term] for term in found[n] - seen))
        seen |= found.pop(best)
        shown.append(best)
    if len(shown) < 2:
        # Matched by meaning, or by its name alone: its opening tells what it is.
        shown += [n for n in found if re.search(r"\w{3}", lines[n])][: 2 - len(shown)]
    return shown or [min(lines)]


def _clipped(line: str, wanted: list[str]) -> str:
    if len(line) <= _SNIPPET_WIDTH:
        return line
    lowered = line.lower()
    first = min((place for term in wanted if (place := lowered.find(term)) >= 0), default=0)
    start = max(0, first - _SNIPPET_WIDTH // 4) if first > _SNIPPET_WIDTH // 2 else 0
    end = start + _SNIPPET_WIDTH
    return ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")


def _largest_first(parts: dict[str, float]) -> dict[str, float]:
    rounded = [(name, round(part, 3)) for name, part in parts.items()]
    return dict(sorted((item for item in rounded if item[1]), key=lambda item: -abs(item[1])))
