"""Golden quotes of `why`, which every weight of the chooser bears on."""

from datetime import UTC, datetime
from operator import ne

from locator.history.explaining.quotes import ROOM
from locator.search.rationale.signals import score
from locator.search.rationale.weights import WEIGHTS
from tests.bench.fit_chooser import leading_remarks
from tests.golden import corpus
from tests.golden.goldens import check, first_right
from tests.support.talk import Talk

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
QUESTION = ("reserve_bike", "Why not a lock?")
RESERVING = "def reserve_bike(bike, rider):\n    return bikes.update_if(bike, holder=None, to=rider)\n"


def add_a_review(repo):
    """The reason lies two requests back, in a long answer in Markdown."""
    talk = Talk(repo.root, "review", start=datetime(2024, 10, 3, 9, tzinfo=UTC))
    talk.user("Two riders got the same bike. Review how we reserve one.")
    talk.agent("Only one caller sets a bike's holder.", isSidechain=True, agentId="scout")
    talk.agent(
        "## Races when riders reserve a bike\n\n| reserve | reads the holder, then writes the rider |\n\n"
        "- A lock is fragile, but a conditional update must win once.\n\nThe bike's holder has two writers:"
    )
    talk.user("What about the kiosks?")
    talk.agent("Kiosks reserve a bike through the same call, to avoid a second path.")
    talk.user("Then update the holder conditionally, rather than locking the bike.")
    talk.agent("Let me see why the old test is failing.")
    talk.edit("spoke/reserve.py", "", RESERVING)
    talk.agent("Added the conditional update of a bike's holder.")
    repo.commit("Reserve a bike once", {"spoke/reserve.py": RESERVING}, when="2024-10-03T09:30:00Z")


def test_quotes(repo):
    project = corpus.build(repo)
    add_a_review(repo)
    reasons = {(target, ""): reason for target, reason in TARGETS.items()} | {QUESTION: "lock is fragile"}
    weighed = {" ".join(asked).strip(): leading_remarks(project, *asked) for asked in reasons}

    def answers(weights):
        """The quotes, and the sum of all scores, in which a weight shows even if it tips no choice."""
        return {
            name: [
                [[quote.kind, quote.text] for quote in remarks.quotes(ROOM, weights)],
                round(sum(score(one.signals, weights) for one in remarks.candidates), 3),
            ]
            for name, remarks in weighed.items()
        }

    today = answers(WEIGHTS)
    ranks = [
        first_right(reason in text for kind, text in quotes if kind != "request")
        for (quotes, _), reason in zip(today.values(), reasons.values(), strict=True)
    ]
    golden = check("why", today, ranks, ne)
    assert [name for name in WEIGHTS if answers(WEIGHTS | {name: 0}) == golden] == []
