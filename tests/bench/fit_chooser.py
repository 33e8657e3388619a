"""Fits the weights with which `why` chooses passages, and scores them on sessions that the fit has not seen.

python -m tests.bench.fit_chooser CHECKOUT LABELS [--write], where CHECKOUT has its conversations imported.
"""

import argparse
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from unittest.mock import patch

from locator import Project
from locator.history.explaining import quotes
from locator.history.explaining.remarks import Remarks
from locator.search.rationale import weights
from tests.bench import answers, softmax
from tests.bench.bench import heading, row

FOLDS = 6
STRENGTH = 5
# First guesses. There are few labels, so the fit is pulled towards these.
PRIOR = {
    # Wording and form
    "cause": 0.7, "purpose": 0.5, "choice": 0.5, "fault": 0.7, "denial": 0.5, "contrast": 0.4,
    "rule": 0.2, "chatter": -1, "deed": -0.5, "lead_in": -0.5,
    "heading": -0.5, "row": -0.5, "item": 0, "length": 1,
    # Who said it, and when
    "request": 0.5, "thinking": -1, "other_subagent": -0.5,
    "same_exchange": 0.5, "previous_exchange": 0.3, "its_request": 0.5, "afterwards": -0.5,
    "proposal": 0.5, "closing": 0.5, "texts_apart": -2, "prompts_apart": -1,
    # Rare words that it shares
    "question": 3, "question_nearby": 1.5, "question_text": 0.5,
    "lines": 1, "lines_nearby": 0.5, "lines_text": 0.25, "surroundings": 0.5, "surroundings_nearby": 0.25,
    "edit": 0.5, "edit_nearby": 0.25, "subject": 0.5, "subject_nearby": 0.25, "file_name": 0.3,
}  # fmt: skip


class Case(NamedTuple):
    label: answers.Label
    asked: bool
    remarks: Remarks | None

    def example(self):
        candidates = self.remarks.candidates
        right = [self.label.is_in(self.remarks.sentence(one)) for one in candidates]
        return softmax.example([one.signals for one in candidates], right, PRIOR)

    def is_answered(self, fitted):
        chosen = self.remarks.quotes(quotes.ROOM, fitted) if self.remarks else []
        return any(self.label.is_in(quote.text) for quote in chosen)


def leading_remarks(project, target, question=""):
    """What the chooser weighed for the conversation that `why` tells first, or None."""
    made = []

    def keep(*arguments):
        made.append(Remarks(*arguments))
        return made[-1]

    with patch.object(quotes, "Remarks", keep):
        answer = project.why(target, question)
    told = answer.commits[answer.lead or 0].sessions[:1]
    return next((one for one in made if told and tuple(one.quotes(quotes.ROOM)) == told[0].turns), None)


def fit_and_score(project, labels):
    """Prints the share of targets whose quotes hold the reason. Returns the weights fitted on all."""
    cases = [
        Case(label, asked, leading_remarks(project, label.target, label.question if asked else ""))
        for label in labels
        for asked in (False, True)
    ]
    folds = {session: n % FOLDS for n, session in enumerate(sorted({label.session for label in labels}))}
    examples = [(folds[case.label.session], case.example()) for case in cases if case.remarks]

    def without(fold):
        return softmax.fit([one for its, one in examples if its != fold], PRIOR, STRENGTH)

    fitted, unseen = without(None), {fold: without(fold) for fold in set(folds.values())}
    heading("The first conversation's quotes hold the reason", "Fitted on all", "On other sessions")
    for name, asked in (("`why TARGET`", False), ("`why TARGET QUESTION`", True)):
        some = [case for case in cases if case.asked == asked]
        own = fmean(case.is_answered(fitted) for case in some)
        crossed = fmean(case.is_answered(unseen[folds[case.label.session]]) for case in some)
        row(name, f"{own:.3f}", f"{crossed:.3f}")
    return fitted


def leave_out(bench):
    fit_and_score(Project(answers.checkout(bench, vectors=False)), answers.why_labels(bench.data / "answers"))


def main():
    parser = argparse.ArgumentParser("python -m tests.bench.fit_chooser", description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("labels", type=Path, help="a folder with why.tsv")
    parser.add_argument("--write", action="store_true", help="put the weights into the source")
    args = parser.parse_args()
    fitted = fit_and_score(Project(args.checkout), answers.why_labels(args.labels))
    table = "".join(f'    "{name}": {weight},\n' for name, weight in fitted.items())
    source = f'"""{weights.__doc__}"""\n\nWEIGHTS = {{\n{table}}}\n'
    Path(weights.__file__).write_text(source) if args.write else print(source)


if __name__ == "__main__":
    main()
