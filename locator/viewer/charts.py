"""The geometry of the two drawings: activity over time, and what relates to a memory."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from locator.render.plain import local_time
from locator.sessions.results import SessionSummary

_BARS = 60
_LABEL_EVERY = 10
_SPANS = {"day": 1, "week": 7, "4 weeks": 28}
GRAPH_WIDTH = 760
_NODE_SPACING = 40
_NODE_REACH = 130


@dataclass(frozen=True)
class Bar:
    start: str
    count: int
    height: float
    """In percent of the highest."""
    labelled: bool


@dataclass(frozen=True)
class Activity:
    bars: list[Bar]
    span: str
    most: int


@dataclass(frozen=True)
class Node:
    kind: str
    label: str
    href: str
    x: int = 0
    y: int = 0


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    height: int
    width: int = GRAPH_WIDTH


def activity(sessions: Sequence[SessionSummary]) -> Activity | None:
    """Conversations by when they ended, up to the latest, in the finest span that holds them all."""
    days = [moment.date() for one in sessions if (moment := local_time(one.ended))]
    if not days:
        return None
    last = max(max(days), date(1970, 1, 1))
    span = next((name for name, size in _SPANS.items() if (last - min(days)).days < size * _BARS), "4 weeks")
    size = _SPANS[span]
    counts = Counter((last - day).days // size for day in days)
    most = max(1, *(counts[back] for back in range(_BARS)))
    bars = []
    for back in reversed(range(_BARS)):
        start = last - timedelta(back * size + size - 1)
        labelled = back % _LABEL_EVERY == _LABEL_EVERY // 2
        bars.append(Bar(f"{start.day} {start:%b %Y}", counts[back], 100 * counts[back] / most, labelled))
    return Activity(bars, span, most)


def graph(nodes: Sequence[Node]) -> Graph:
    """Half on each side of the centre, so that labels run outwards and never meet."""
    half = math.ceil(len(nodes) / 2)
    height = max(half, 2) * _NODE_SPACING + _NODE_SPACING // 2
    placed = []
    for side, column in ((-1, nodes[:half]), (1, nodes[half:])):
        for row, node in enumerate(column):
            y = round(height / 2 + (row - (len(column) - 1) / 2) * _NODE_SPACING)
            placed.append(Node(node.kind, node.label, node.href, GRAPH_WIDTH // 2 + side * _NODE_REACH, y))
    return Graph(placed, height)
