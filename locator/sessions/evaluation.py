"""Scores `recall` on golden questions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import mean

from locator.search.golden import Golden
from locator.sessions.recalling.sources import SHORTEST_PREFIX
from locator.sessions.results import Recalled, RecallHit

DEPTH = 10


@dataclass(frozen=True)
class QuestionScore:
    question: str
    ranks: list[int | None]
    """For each target, the place of the first hit that meets it, from 1."""
    missed: list[str]


@dataclass(frozen=True)
class RecallScores:
    recall_at_5: float
    recall_at_10: float
    mrr: float
    questions: list[QuestionScore]
    notes: list[str]


def evaluate(goldens: Sequence[Golden], recall: Callable[[str], Recalled]) -> RecallScores:
    questions, notes = [], []
    for golden in goldens:
        answer = recall(golden.query)
        notes += answer.notes
        places = list(enumerate(answer.results, 1))
        ranks = [next((n for n, hit in places if _meets(hit, target)), None) for target in golden.targets]
        missed = [target for target, rank in zip(golden.targets, ranks, strict=True) if rank is None]
        questions.append(QuestionScore(golden.query, ranks, missed))

    def share(depth: int) -> float:
        return mean(mean(float(rank is not None and rank <= depth) for rank in q.ranks) for q in questions)

    mrr = mean(max(1 / rank if rank else 0.0 for rank in q.ranks) for q in questions)
    return RecallScores(share(5), share(DEPTH), mrr, questions, list(dict.fromkeys(notes)))


def _meets(hit: RecallHit, target: str) -> bool:
    ids = (hit.id, hit.session or "", *(one.id for one in hit.excerpts))
    shown = " ".join([hit.text, *(one.text for one in hit.excerpts)])
    named = target in ids or (len(target) >= SHORTEST_PREFIX and any(id.startswith(target) for id in ids))
    return named or " ".join(target.casefold().split()) in " ".join(shown.casefold().split())
