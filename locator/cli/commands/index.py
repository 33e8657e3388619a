import click

from locator.cli.common import json_option, note, open_project, progress_bars, show_json, show_reports
from locator.cli.failures import PartlyDone
from locator.project.reports import VectorReport


@click.command("index")
@click.option("--no-vectors", is_flag=True, help="Stop after the keyword indexes.")
@click.option("--rebuild", is_flag=True, help="Start from nothing. Conversations and memories stay.")
@click.option("--remove", is_flag=True, help="Delete the index and stop. Conversations and memories stay.")
@click.option("--ray", metavar="ADDRESS", help="Embed on this Ray cluster. Needs the extra `cluster`.")
@json_option
def command(no_vectors: bool, rebuild: bool, remove: bool, ray: str | None, as_json: bool) -> None:
    """Bring code, history, conversations and vectors up to date.

    Queries do this by themselves, except that they leave vectors to a background process. This waits for
    them.
    """
    if remove and rebuild:
        raise click.UsageError("Give --remove or --rebuild, not both.")
    if ray and (remove or no_vectors):
        raise click.UsageError("--ray makes vectors, so it cannot go with --remove or --no-vectors.")
    project = open_project()
    if remove:
        project.remove_index()
        note("The index is removed. The next query builds it again.")
        if as_json:
            show_json({})
        return
    with progress_bars() as progress:
        reports = project.index(vectors=not no_vectors, rebuild=rebuild, ray=ray, progress=progress)
    vectors = reports.get("vectors")
    problem = vectors.problem if isinstance(vectors, VectorReport) and not vectors.complete else ""
    if not (as_json and problem):
        show_reports(reports, as_json)
    if problem:
        raise PartlyDone(f"Keyword search is ready, but vectors are missing. {problem}", reports)
