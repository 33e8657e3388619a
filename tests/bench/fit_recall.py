"""Fits `recall`'s weights of exchanges and sentences, and scores them on sessions left out of the fit.

python -m tests.bench.fit_recall CHECKOUT LABELS [--write], where CHECKOUT has its conversations embedded.
"""

import argparse
import re
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from unittest.mock import patch

from locator import Project
from locator.render.sessions import render_recalled
from locator.sessions.recalling import weights
from locator.sessions.recalling.answers import Answers
from tests.bench import answers, softmax
from tests.bench.bench import heading, row

FOLDS = 6
# First guesses. There are few labels, so the fit is pulled towards these.
EXCHANGE_PRIOR = {"match": 4.5, "session_match": 2, "words": 5.5, "meaning": 4, "subagent": -1}
EXCHANGE_STRENGTH = 20
"""Strong, since that guess was chosen on the first half of LoCoMo, which has far more questions."""
SENTENCE_PRIOR = {
    # Wording and form
    "cause": 0.7,
    "purpose": 0.5,
    "choice": 0.5,
    "fault": 0.7,
    "denial": 0.5,
    "contrast": 0.4,
    "supposing": 0,
    "chatter": -1,
    "deed": -1,
    "lead_in": -0.5,
    "asks": -0.5,
    "heading": -0.5,
    "row": -1,
    "item": 0,
    "length": 2,
    # Who said it, and where
    "user": 0.5,
    "size": 0.3,
    "opening": 0.5,
    "closing": 0.5,
    "late": -0.3,
    # What it has in common with the question
    "question": 2,
    "question_nearby": 1,
    "question_text": 0.5,
    "meaning": 3,
}
SENTENCE_STRENGTH = 1
_DEFINITION = re.compile(r"^(?:func (?:\(.*?\) )?|type |var )(\w+)", re.M)


class Case(NamedTuple):
    session: str
    exchanges: softmax.Example
    sentences: list[softmax.Example]
    """One for each exchange that holds the reason."""


def with_subject(root, label):
    """A question about lines says "this". Asked of `recall`, it names the definition that they are in."""
    path, lines = label.target.split(":")
    text, first = (root / path).read_text().split("\n"), int(lines.partition("-")[0])
    while text[first - 1].startswith("//"):
        first += 1
    name = [Path(path).name, *_DEFINITION.findall("\n".join(text[:first]))][-1]
    return label._replace(question=f"{label.question.rstrip('?')} in {name}?")


def case(project, label):
    with patch.object(Answers, "_complete", autospec=True, side_effect=lambda _, __, hits: hits) as complete:
        project.recall(label.question, k=5)
    if not complete.called:
        return None
    asked, question, _ = complete.call_args.args
    found = list(asked.found.values())
    right = [any(label.is_in(said.text) for said in one.exchange.speech) for one in found]
    sentences = []
    for one in (one for one, holds in zip(found, right, strict=True) if holds):
        _, texts, candidates = asked.sentences(question, one)
        holding = [label.is_in(texts[source].sentences[at].text) for source, at, _ in candidates]
        sentences.append(softmax.example([each.signals for each in candidates], holding, SENTENCE_PRIOR))
    return Case(
        label.session, softmax.example([one.signals for one in found], right, EXCHANGE_PRIOR), sentences
    )


def fit(cases):
    sentences = [example for one in cases for example in one.sentences]
    return {
        "EXCHANGE_WEIGHTS": softmax.fit([one.exchanges for one in cases], EXCHANGE_PRIOR, EXCHANGE_STRENGTH),
        "SENTENCE_WEIGHTS": softmax.fit(sentences, SENTENCE_PRIOR, SENTENCE_STRENGTH),
    }


def answered(project, label, fitted):
    with (
        patch.dict(weights.EXCHANGE_WEIGHTS, fitted["EXCHANGE_WEIGHTS"], clear=True),
        patch.dict(weights.SENTENCE_WEIGHTS, fitted["SENTENCE_WEIGHTS"], clear=True),
    ):
        printed = render_recalled(project.recall(label.question, k=5))
    return label.is_in(printed, answers.FIRST_HIT), label.is_in(printed, answers.FIVE_HITS)


def fit_and_score(root, folder):
    """Prints the share of questions whose printed answer holds the reason. Returns the fit on all."""
    project, labels = Project(root), answers.recall_labels(folder)
    every = [*labels, *(with_subject(root, label) for label in answers.why_labels(folder))]
    cases = [one for label in every if (one := case(project, label))]
    folds = {session: n % FOLDS for n, session in enumerate(sorted({label.session for label in every}))}
    unseen = {fold: fit([one for one in cases if folds[one.session] != fold]) for fold in range(FOLDS)}
    fitted = fit(cases)
    own = [answered(project, label, fitted) for label in labels]
    crossed = [answered(project, label, unseen[folds[label.session]]) for label in labels]
    heading("The printed answer holds the reason", "Fitted on all", "On other sessions")
    for at, name in enumerate(("`recall`, first hit", "`recall`, five hits")):
        row(name, *(f"{fmean(one[at] for one in column):.3f}" for column in (own, crossed)))
    return fitted


def main():
    parser = argparse.ArgumentParser("python -m tests.bench.fit_recall", description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("labels", type=Path, help="a folder with recall.tsv and why.tsv")
    parser.add_argument("--write", action="store_true", help="put the weights into the source")
    args = parser.parse_args()
    source = f'"""{weights.__doc__}"""\n'
    for name, table in fit_and_score(args.checkout, args.labels).items():
        lines = "".join(f'    "{signal}": {weight},\n' for signal, weight in table.items())
        source += f"\n{name} = {{\n{lines}}}\n"
    Path(weights.__file__).write_text(source) if args.write else print(source)


if __name__ == "__main__":
    main()
