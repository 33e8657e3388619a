import click

from locator.cli.common import json_option, note, open_project, progress_bars, show, show_json
from locator.code.results import RANKED_MODES
from locator.errors import LocatorError
from locator.project.reports import VectorReport
from locator.text import counted

_MISS = 0.5


@click.group("eval")
def command() -> None:
    """Score search on your own golden queries."""


@command.command("locate")
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.option(
    "--mode", type=click.Choice(RANKED_MODES), default=RANKED_MODES[0], help="keyword uses no model."
)
@json_option
def locate(file: str, mode: str, as_json: bool) -> None:
    """Score `locate`: NDCG@10, MRR and how often a right result is first.

    FILE has one query a line, then a tab, then its targets separated by commas: PATH, PATH:FIRST-LAST or
    PATH:SYMBOL.
    """
    project = open_project()
    with progress_bars() as progress:
        vectors = project.index(vectors=mode == "hybrid", progress=progress).get("vectors")
    if isinstance(vectors, VectorReport) and not vectors.complete:
        raise LocatorError(f"Vectors are missing; --mode keyword needs none. {vectors.problem}")
    scores = project.eval_locate(file, mode=mode)
    if as_json:
        show_json(scores)
        return
    for one in scores.queries:
        if one.ndcg < _MISS:
            wanted, got = ", ".join(one.wanted), ", ".join(one.got[:3]) or "nothing"
            show(f"miss  {one.query}\n  wanted {wanted}\n  got    {got}")
    figures = f"NDCG@10 {scores.ndcg_at_10:.3f}, MRR {scores.mrr:.3f}, right first {scores.right_first:.3f}"
    show(f"{counted(len(scores.queries), 'query', 'queries')}: {figures}")


@command.command("recall")
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@json_option
def recall(file: str, as_json: bool) -> None:
    """Score `recall`: recall@5, recall@10 and MRR.

    FILE has one question a line, then a tab, then its targets separated by commas. A target is the start of
    the id of a turn, session, commit or memory, or words that the right hit's text holds.
    """
    project = open_project()
    with progress_bars() as progress:
        project.index(progress=progress)
    scores = project.eval_recall(file)
    note(*scores.notes)
    if as_json:
        show_json(scores)
        return
    for one in scores.questions:
        if one.missed:
            show(f"miss  {one.question}\n  wanted {', '.join(one.missed)}")
    figures = f"recall@5 {scores.recall_at_5:.3f}, recall@10 {scores.recall_at_10:.3f}, MRR {scores.mrr:.3f}"
    show(f"{counted(len(scores.questions), 'question')}: {figures}")
