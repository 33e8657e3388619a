"""Every link of every commit, for each agent, in repositories that keep transcripts in Entire's checkpoints.

A checkpoint also names sessions that were merely open. So a link counts only if the session's tool calls, up
to the commit, hold lines that the commit added. That is told from the raw records, without locator's readers.
"""

import json
import re
import subprocess
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import datetime

from tests.bench import data, entire
from tests.bench.bench import heading, row
from tests.support.cli import Cli
from tests.support.repo import Repo

CHECKPOINTS = {
    data.AGENTV: "47dca0eea369e545808f72dd9473c846f66dd79f",
    data.CIPHER_BOX: "e227f1183b594fa6bd5dbe58c75272434067e89b",
    data.ENTIRE: entire.CHECKPOINTS,
}
SHORTEST_LINE, ENOUGH_LINES = 20, 3
ARGUMENTS, REPLACED = (
    ("input", "arguments", "args"),
    ("old_string", "old_str", "description", "plan", "prompt"),
)


def blob(clone, name):
    return subprocess.run(["git", "cat-file", "blob", name], cwd=clone.root, capture_output=True).stdout


def read_checkpoints(clone, revision):
    """The sessions of each checkpoint, and each session's agent and fullest transcript of usable size."""
    listing = (line.split(None, 4) for line in clone.git("ls-tree", "-rl", revision).splitlines())
    sizes = {path: int(size) for *_, size, path in listing if size.isdigit()}
    sessions, copies = defaultdict(set), defaultdict(list)
    for path in (path for path in sizes if path.endswith("/metadata.json")):
        about = json.loads(blob(clone, f"{revision}:{path}"))
        if session := about.get("session_id", "")[-36:]:  # Early ones start with a date.
            sessions[about["checkpoint_id"]].add(session)
            transcript = path.replace("metadata.json", "full.jsonl")
            if 0 < sizes.get(transcript, 0) < entire.LARGEST:
                # Entire had only one agent before it named them.
                agent = about.get("agent", "Agent").replace("Agent", "Claude Code")
                copies[session].append((sizes[transcript], agent, transcript))
    return sessions, {session: max(found)[1:] for session, found in copies.items()}


def calls(value, time=0.0):
    """The time and the arguments of each tool call, anywhere in a record."""
    if isinstance(value, dict):
        with suppress(KeyError, TypeError, ValueError):
            time = datetime.fromisoformat(value["timestamp"]).timestamp()
        for name, inner in value.items():
            yield from [(time, inner)] if name in ARGUMENTS else calls(inner, time)
    elif isinstance(value, list):
        for inner in value:
            yield from calls(inner, time)


def strings(value):
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, dict):
        value = [inner for name, inner in value.items() if name not in REPLACED]
    if isinstance(value, list):
        return [text for inner in value for text in strings(inner)]
    return [value] if isinstance(value, str) else []


def written(file):
    """Of each call: its time, the text that names its files, and its lines. A plan names files in vain."""
    content, records = file.read_bytes(), []
    for record in [content] if content.startswith(b"{\n") else content.split(b"\n"):
        with suppress(ValueError):
            records.append(json.loads(record))
    found = []
    for time, arguments in calls(records):
        text = "\n".join(strings(arguments))
        lines = text.split("\n")
        if isinstance(arguments, dict) and (path := arguments.get("file_path") or arguments.get("path")):
            text = str(path)
        elif isinstance(arguments, dict) and not arguments.keys() & {"command", "cmd"}:
            continue
        elif "*** Begin Patch" in text:
            text = "\n".join(line for line in lines if line.startswith("*** "))
            lines = [line[1:] for line in lines if line.startswith("+")]
        found.append((time, text, {line.strip() for line in lines}))
    return found


def new_lines(clone, sha):
    """By file name, the lines that a commit added which are long, and which its files did not have before."""
    added, had, name = defaultdict(set), set(), ""
    diff = subprocess.check_output(["git", "show", "--format=", "-U100000", sha], cwd=clone.root)
    for line in diff.decode(errors="replace").split("\n"):
        if line.startswith("+++ "):
            name = line.rpartition("/")[2].strip()
        elif len(text := line[1:].strip()) >= SHORTEST_LINE and line[0] in "+- ":
            (added[name] if line[0] == "+" else had).add(text)
    # locator never reads such files.
    return {name: lines - had for name, lines in added.items() if not name.startswith(".env")}


def wrote(session_calls, added, committed):
    found = {
        (name, line)
        for time, text, lines in session_calls
        for name in added
        if time <= committed + 1 and name in text
        for line in lines & added[name]
    }
    return bool(found) and len(found) >= min(ENOUGH_LINES, sum(map(len, added.values())) / 2)


def prepare(bench, repository, folder):
    """Writes transcripts/, truth.json, and repo/: a checkout that has the commits and no checkpoints."""
    clone, revision = data.clone_of(bench.data, repository), CHECKPOINTS[repository]
    checkpoints, transcripts = read_checkpoints(clone, revision)
    transcripts = dict(sorted(transcripts.items())[: bench.size(None, 3)])
    for session, (_, path) in transcripts.items():
        Repo(folder).write(f"transcripts/{session}.jsonl", blob(clone, f"{revision}:{path}"))
    made = {session: written(folder / f"transcripts/{session}.jsonl") for session in transcripts}

    truth = {}
    log = clone.git(
        "log",
        "--no-merges",
        "--format=%x00%H %ct %B",
        "--grep=Entire-Checkpoint:",
        "--exclude=*entire/*",
        "--all",
    )
    for sha, committed, message in (entry.split(" ", 2) for entry in log.split("\0")[1:]):
        named = re.findall(r"Entire-Checkpoint: (\w+)", message)
        labelled = sorted({session for one in named for session in checkpoints.get(one, ())})
        if held := [session for session in labelled if session in transcripts]:
            added = new_lines(clone, sha)
            writers = [session for session in held if wrote(made[session], added, int(committed))]
            truth[sha] = {"labelled": labelled, "wrote": writers, "time": int(committed)}
    agents = {session: agent for session, (agent, _) in transcripts.items()}
    (folder / "truth.json").write_text(json.dumps([agents, truth]))

    repo = Repo.create(folder / "repo")
    (repo.root / ".git/objects/info/alternates").write_text(
        clone.git("rev-parse", "--absolute-git-dir") + "/objects\n"
    )
    repo.git("reset", "-q", "--hard", clone.git("rev-parse", "HEAD"))


def tally(folder, answers):
    """A first answer is right if it is labelled, or wrote lines: a checkpoint may miss the writer."""
    agents, truth = json.loads((folder / "truth.json").read_text())
    counts = defaultdict(Counter)
    for sha, named in answers.items():
        for session in agents.keys() & truth[sha]["labelled"]:
            kinds = ["labelled", *["written"] * (session in truth[sha]["wrote"])]
            counts[agents[session]].update([*kinds, *(f"{kind} found" for kind in kinds if session in named)])
        for first in named[:1]:
            is_labelled, file = first in truth[sha]["labelled"], folder / f"transcripts/{first}.jsonl"
            is_right = is_labelled or (
                file.exists()
                and wrote(written(file), new_lines(Repo(folder / "repo"), sha), truth[sha]["time"])
            )
            counts[agents.get(first, "other")].update(
                ["first", *["right"] * is_right, *["named"] * is_labelled]
            )
    return counts


def share(part, whole):
    return f"{part} of {whole}" + (f" ({part / whole:.3f})" if whole else "")


def score(bench):
    totals = defaultdict(Counter)
    heading(
        "Repository",
        "Agent",
        "Links that wrote lines, found",
        "First answer right",
        "and labelled",
        "All labelled links, found",
    )

    def report(repository, agent, count):
        pairs = (
            ("written found", "written"),
            ("right", "first"),
            ("named", "first"),
            ("labelled found", "labelled"),
        )
        row(repository, agent, *(share(count[part], count[whole]) for part, whole in pairs))

    for repository in CHECKPOINTS:
        folder = bench.shared(
            repository.replace("/", "+"), lambda to, name=repository: prepare(bench, name, to)
        )
        _, truth = json.loads((folder / "truth.json").read_text())
        bench.enter(bench.scratch / folder.name, models=False)
        cli = Cli(folder / "repo")
        cli("sessions", "import", folder / "transcripts", code=None)
        lines = cli("why", "--stdin", "--json", input="\n".join(truth), code=None).stdout.splitlines()
        named = ([session["id"] for session in json.loads(line)["commits"][0]["sessions"]] for line in lines)
        for agent, count in sorted(tally(folder, dict(zip(truth, named, strict=True))).items()):
            report(repository, agent, count)
            totals[agent] += count
    for agent, count in sorted(totals.items()):
        report("all", agent, count)
