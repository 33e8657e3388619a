"""Golden rankings of `recall`, which every weight and boost bears on."""

from functools import partial

import pytest

from tests.golden import corpus
from tests.golden.goldens import DEPTH, ROUNDING, check, first_right, ranking_changed, without_effect

# Each question with words that its answer holds.
QUESTIONS = {
    "why is a flag set before the reversal": "keeps no record",
    "how do refunds reach the card": "Pays a charge back",
    "why did we decide against helmets": "half of them vanished",
    "helmets for cargo rentals": "The insurer asks",
    "what did we do about PIN guessing": "Five misses could",
    "which bike leaves the station first": "fullest battery leaves first",
    "night crew in April 2024": "night crew needs a list",
    "double repayment": "Stop double repayment",
    "salted racks": "before every frost",
    "ride_fare": "whole cents",
    "how does a rollout go": "flash ten locks",
    "depot gate": "sticks in cold weather",
    "flash firmware": "make flash-firmware",
    "timestamp UTC": "Store every timestamp",
    "harbour kiosk signal": "at high tide",
    "tourists bills enormous outrageous shocking": "huge bills",
    "sourdough loaf": None,
}
BY_MEANING = {
    "protective headgear with rentals": "helmets",
    "Spoke customers charged too much for a whole day": "huge bills",
    "why is a flag set before the reversal": "keeps no record",
    "sourdough loaf": None,
}
KEYWORD_WEIGHTS = """CONTEXT_WEIGHT SUPPORT_WEIGHT PERIOD_WEIGHT RECENCY_WEIGHT FRAMING_WEIGHT PHRASE_WEIGHT
    REPEAT_FACTOR BOOSTS SUBAGENT_BOOST REMARK_BOOST QUESTION_BOOST REVIEWED_BOOST
    UNREVIEWED_BOOST STALE_BOOST GLOBAL_BOOST TRIGGER_BOOST LINK_BOOST USE_BOOST MESSAGE_BOOST _BOOST
    EXCHANGE_WEIGHTS"""
MODEL_WEIGHTS = "MEANING_WEIGHT POINTED_SHARE"


def check_weights(names, name, questions, project, leeway, monkeypatch):
    """The answers are the golden ones, and stop being so when any one weight is switched off."""

    def ranking(question):
        hits = project.recall(question, k=DEPTH).results
        return [[f"{hit.role or hit.kind}: {' '.join(hit.text.split())[:70]}", hit.score] for hit in hits]

    changed = partial(ranking_changed, leeway=leeway)
    ranks = [
        first_right(
            any(wanted in one.text for one in (hit, *hit.excerpts))
            for hit in project.recall(question, k=DEPTH).results
        )
        for question, wanted in questions.items()
        if wanted
    ]
    golden = check(name, {question: ranking(question) for question in questions}, ranks, changed)

    def changes_a_golden():
        return any(changed(golden[question], ranking(question)) for question in questions)

    assert without_effect(names, changes_a_golden, monkeypatch) == []


@pytest.fixture
def project(repo):
    project = corpus.build(repo)
    corpus.add_talk_and_memories(repo, project)
    return project


def test_by_keyword(project, monkeypatch):
    project.index(vectors=False)
    check_weights(KEYWORD_WEIGHTS, "recall-keyword", QUESTIONS, project, ROUNDING, monkeypatch)


def test_with_the_model(with_model, project, monkeypatch):
    project.index()
    check_weights(MODEL_WEIGHTS, "recall-hybrid", BY_MEANING, project, 0.08, monkeypatch)
