"""The JSON that commands and the language server really give, on a restored machine."""

import asyncio
import json
from contextlib import chdir

from click.testing import CliRunner

from locator.cli.main import cli as command_line
from tests.support.lsp import editing

# In an order in which each has something to say. A word in braces is an id.
COMMANDS = """\
index --no-vectors
status
doctor
locate backoff delay --mode keyword --explain
why retry.py:5
recall jitter
recall jitter --kind commit
get {session}
get {memory}
context
sessions list
sessions show {session}
sessions import ../transcripts
memory list
memory show {memory}
memory edit {memory} --tag retries
memory verify {memory}
memory promote {memory}
memory tidy
review
review list
review accept {proposal}
remember note Wheels --at retry.py
memory done {memory}
doc add guide.md
doc list
doc remove guide.md
check
eval locate ../locate.tsv --mode keyword
eval recall ../recall.tsv
export ../again.jsonl
import ../export.jsonl
sync --yes
sync --status
sync remote --unbind
serve token add Reader
serve token list
serve token revoke Reader
install
install cursor --no-index
uninstall cursor
forget {session} --dry-run
index --remove"""


def stored_answers(cli):
    """All that is stored, by the command that shows it."""
    lists = ["memory list --status all", "sessions list", "review list", "doc list", "serve token list"]
    answers = {line: cli.json(*line.split()) for line in lists}
    views = [f"memory show {one['id']}" for one in answers[lists[0]]["memories"]]
    views += [f"sessions show {one['id']} --full" for one in answers[lists[1]]["sessions"]]
    return answers | {line: cli.json(*line.split()) for line in views}


def answer_shapes(machine):
    """Like a surface: for each answer, the path of each of its fields. It changes the machine."""
    (machine.folder / "locate.tsv").write_text("backoff delay\tretry.py\n")
    (machine.folder / "recall.tsv").write_text("why jitter\tfull jitter\n")
    with chdir(machine.root):
        ids = {
            "session": _run("sessions list --file retry.py")["sessions"][0]["id"],
            "memory": _run("memory list --tag network")["memories"][0]["id"],
            "proposal": _run("review list")["proposals"][0]["id"],
        }
        answers = asyncio.run(_lsp_answers(machine.root, ids["session"]))
        answers |= {f"JSON of {line}": _run(line.format(**ids)) for line in COMMANDS.splitlines()}
    return {thing: dict(_fields(answer)) for thing, answer in answers.items()}


def _run(line):
    result = CliRunner().invoke(command_line, [*line.split(), "--json"], catch_exceptions=False)
    assert result.exit_code in (0, 1), f"{line}: {result.output}"
    return json.loads(result.stdout)


async def _lsp_answers(root, session):
    async with editing(root) as editor:
        return {
            "LSP status": await editor.ready(),
            "LSP locate": await editor.ask("locate", query="backoff delay"),
            "LSP why": await editor.ask("why", target="retry.py:5"),
            "LSP recall": await editor.ask("recall", query="jitter"),
            "LSP conversation": await editor.ask("conversation", id=session),
        }


def _fields(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{path}[]")
    # What `signals` and `coverage` hold is keyed by data, which may change.
    elif isinstance(value, dict) and not path.endswith((".signals", ".coverage")):
        for name, item in value.items():
            yield f"{path}.{name}", {}
            yield from _fields(item, f"{path}.{name}")
