"""Golden rankings of `locate`, which every weight of the ranker bears on."""

from functools import partial

import pytest

from locator.code.ranking import weights
from tests.golden import corpus
from tests.golden.goldens import DEPTH, ROUNDING, check, first_right, ranking_changed

# Each query with the file and symbol that it is after.
QUERIES = {
    "ride_fare": "spoke/billing/fares.py ride_fare",
    "Invoice": "spoke/billing/invoice.py Invoice",
    "DockingStation.return_bike": "spoke/docks/station.py return_bike",
    "battery_percent": "firmware/battery.c battery_percent",
    "rebalance": "spoke/docks/rebalance.py plan_moves",
    "station full": "spoke/docks/station.py StationFull",
    "what does apply_daily_cap do with fares": "spoke/billing/fares.py apply_daily_cap",
    "haversine distance": "spoke/geo/distance.py haversine",
    "refund a ride to the card": "spoke/billing/refunds.py refund_ride",
    "members pay no unlock fee": "spoke/billing/fares.py ride_fare",
    "lock the account after wrong attempts": "spoke/riders/login.py check_pin",
    "billing email text": "spoke/billing/invoice.py render_invoice",
    "station map marker colour": "web/stationMap.ts markerColour",
    "stop double repayment when support clicks twice": "spoke/billing/refunds.py refund_ride",
    "closest place where I can pick up a bicycle": "spoke/geo/distance.py nearest_station",
    "divide a bill fairly among friends, in cents": "spoke/billing/fares.py split_evenly",
    "sign people out after an hour of their session": "spoke/riders/login.py session_expired",
    "which hue does stationMap pick when few remain": "web/stationMap.ts markerColour",
    "test of the daily cap": "tests/test_fares.py test_daily_cap",
    "Invoice for 2031-03": "spoke/billing/invoice.py render_invoice",
    "haversime": "spoke/geo/distance.py haversine",
}
REPORTS = {
    """apply_daily_cap is called twice
When `Invoice.total` runs for a member, the fares of one day are capped again. See billing/invoice.py:
    return sum(apply_daily_cap(fares) for fares in self.days.values())
The test of the cap passes, and so does the legacy fare.""": "spoke/billing/invoice.py total",
    """Traceback (most recent call last):
  File "/srv/spoke/billing/invoice.py", line 13, in add_ride
  File "/srv/spoke/billing/fares.py", line 13, in ride_fare
TypeError: must be real number, not NoneType""": "spoke/billing/fares.py ride_fare",
    "07:00 INFO the night round has started\n" * 3 + "07:01 ERROR No dock is free at this station.": (
        "spoke/docks/station.py StationFull"
    ),
    # A place in each kind of file that has a penalty.
    "spoke/legacy/fares.py:2": "spoke/legacy/fares.py ride_fare",
    "firmware/battery.h:4": "firmware/battery.h battery_percent",
    "vendor/geokit/haversine.py:2": "vendor/geokit/haversine.py haversine_distance",
    "examples/refund_ride.py:2": "examples/refund_ride.py main",
    "tests/test_fares.py:2": "tests/test_fares.py",
    "config/van.yaml:2": "config/van.yaml",
    "README.md:2": "README.md Spoke",
}
LIKE = {
    "like spoke/legacy/fares.py:2": "spoke/billing/fares.py ride_fare",
    "like vendor/geokit/haversine.py:2": "spoke/geo/distance.py haversine",
    "like tests/test_fares.py:5": "spoke/billing/fares.py ride_fare",
}


def ranking(project, mode, query):
    """Each hit with its score, and the part of it that owes nothing to the model."""
    asked = {"like": query.removeprefix("like ")} if query in LIKE else {"query": query}
    hits = project.locate(**asked, mode=mode, k=DEPTH, explain=True).results
    return [[f"{hit.path} {hit.symbol}".strip(), hit.score, *exact_part(hit, mode)] for hit in hits]


def exact_part(hit, mode):
    parts = [part for name, part in hit.signals.items() if "meaning" not in name and name != "same_file"]
    return [round(sum(parts), 3)] if mode == "hybrid" else []


def check_table(table, name, queries, rank, leeway, monkeypatch):
    """The answers are the golden ones, and stop being so when any one weight is zero."""
    changed = partial(ranking_changed, leeway=leeway)
    answers = {query: rank(query) for query in queries}
    ranks = [first_right(hit[0] == queries[query] for hit in hits) for query, hits in answers.items()]
    golden = check(name, answers, ranks, changed)
    unnoticed = []
    for signal in table:
        with monkeypatch.context() as patch:
            patch.setitem(table, signal, (0, 0))
            if not any(changed(golden[query], rank(query)) for query in queries):
                unnoticed.append(signal)
    assert unnoticed == []


@pytest.fixture
def project(repo):
    return corpus.build(repo)


def test_by_keyword(project, monkeypatch):
    project.index(vectors=False)
    rank = partial(ranking, project, "keyword")
    check_table(weights.KEYWORD, "locate-keyword", QUERIES, rank, ROUNDING, monkeypatch)


def test_reports(project, monkeypatch):
    project.index(vectors=False)
    with project.watching():
        rank = partial(ranking, project, "keyword")
        check_table(weights.REPORT, "locate-report", REPORTS, rank, ROUNDING, monkeypatch)


def test_with_the_model(with_model, project, monkeypatch):
    project.index()
    rank = partial(ranking, project, "hybrid")
    check_table(weights.HYBRID, "locate-hybrid", QUERIES, rank, 0.6, monkeypatch)
    check_table(weights.SIMILAR, "locate-like", LIKE, rank, 0.25, monkeypatch)
