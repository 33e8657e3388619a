"""Tells when a query is a name that the code does not have, and which names come nearest."""

from difflib import SequenceMatcher

from locator.code.ranking.lookup import Named
from locator.code.ranking.matches import Candidate
from locator.code.ranking.query import Query
from locator.code.ranking.signals import exactness

_OFFERED = 3
_LEAST_LIKENESS = 0.5


def nearest_names(query: Query, candidates: list[Candidate]) -> list[str]:
    """With their owners, where the query gives one."""
    matcher = SequenceMatcher(b=".".join([*query.owners[-1:], query.name]).lower())
    likeness: dict[str, float] = {}
    for one in candidates:
        for named in (*one.near, *one.named, Named(one.symbol, one.kind, one.breadcrumb, 0, 0)):
            name = ".".join(named.breadcrumb.split(" › ")[-2:]) if query.owners else named.name
            matcher.set_seq1(name.lower())
            bonus = (named in one.near or exactness(query, named) > 0) - one.test / 2
            if named.name and (bonus > 0 or matcher.quick_ratio() >= _LEAST_LIKENESS):
                likeness[name] = max(likeness.get(name, 0), matcher.ratio() + bonus)
    alike = [name for name in likeness if likeness[name] >= _LEAST_LIKENESS]
    return sorted(alike, key=lambda name: (-likeness[name], name))[:_OFFERED]
