"""Golden quotes of `why`, which every weight of the chooser bears on."""

from operator import ne

from tests.golden import corpus
from tests.golden.goldens import check, first_right, without_effect

# Each target with words of its reason.
TARGETS = {
    f"{corpus.REFUNDS}:5": "keeps no record",
    "check_pin": "punishes honest people",
    "plan_moves": "fewest stops",
    "apply_daily_cap": "needs a clock in each lock",
    "DockingStation": "longest time on the charger",
    "nearest_station": "ranks stops well enough",
    "markerColour": "arrive together",
    f"{corpus.BATTERY}:6": "cells sag evenly",
}
WEIGHTS = """_OVERLAP_WEIGHT _REASON_WEIGHT _OPENING_BONUS _ECHO_PENALTY _LIST_PENALTY _NEARNESS_WEIGHT
    _PROPOSAL_BONUS _CLOSING_BONUS _THINKING_PENALTY"""


def test_quotes(repo, monkeypatch):
    project = corpus.build(repo)

    def quotes(target):
        sessions = [session for commit in project.why(target).commits for session in commit.sessions]
        return [[quote.kind, quote.text] for session in sessions for quote in session.turns]

    answers = {target: quotes(target) for target in TARGETS}
    ranks = [
        first_right(reason in text for kind, text in answers[target] if kind != "request")
        for target, reason in TARGETS.items()
    ]
    golden = check("why", answers, ranks, ne)

    def changes_a_golden():
        return any(quotes(target) != golden[target] for target in TARGETS)

    assert without_effect(WEIGHTS, changes_a_golden, monkeypatch) == []
