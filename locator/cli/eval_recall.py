import click

from locator.cli.common import json_option, note, open_project, progress_bars, show, show_json


@click.command("recall")
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@json_option
def command(file: str, as_json: bool) -> None:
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
    show(f"{len(scores.questions)} questions: {figures}")
