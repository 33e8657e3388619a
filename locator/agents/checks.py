"""For `doctor`: starts what each agent would start."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from locator.agents.bundled import skill_folder
from locator.agents.catalog import AGENTS
from locator.agents.configs import Uneditable
from locator.agents.entries import Hooks, Server
from locator.agents.installer import install, read_config
from locator.agents.launcher import shell_line
from locator.agents.layouts import TRUST_CODEX_HOOKS, Layout
from locator.agents.receipt import Receipt
from locator.agents.survey import installed_layouts
from locator.agents.worker import failure_file
from locator.editor_paths import WORKSPACE_FOLDER
from locator.programs import find_program
from locator.project.reports import Check
from locator.workspace import Workspace

_START_SECONDS = 30

Command = tuple[str, ...]


class _Broken(Exception):
    pass


def agent_checks(workspace: Workspace | None) -> Iterator[Check]:
    root = workspace.root if workspace else None
    start = cache(_start)  # Most agents are given the same command.
    for agent in AGENTS.values():
        for layout in installed_layouts(agent, root):
            name = agent.name + " (project)" * bool(layout.root)
            try:
                yield Check(name, True, _verify(layout, start), _reminder(layout))
            except _Broken as problem:
                scope = " --scope project" * bool(layout.root)
                yield Check(name, False, str(problem), f"Run `locator install {agent.name}{scope}`.")
    if workspace and failure_file(workspace).exists():
        error = failure_file(workspace).read_text(encoding="utf-8")
        yield Check("hooks", False, f"the last run failed. {error}", "`locator index` does the same work.")


def _verify(layout: Layout, start: Callable[[Command], str]) -> str:
    receipt = Receipt.load(layout.folder)
    commands = _registered(layout)
    if not all(map(skill_folder, layout.files)):
        commands.append((*(receipt.command or layout.command), "hook", layout.agent.name))
    # A project's settings may be a stranger's: only what was installed from this machine is run.
    if layout.root and not set(commands) <= {
        *_expected(layout, layout.command),
        *_expected(layout, receipt.command),
    }:
        raise _Broken("is registered with a command that was not installed from here, so it was not run")
    results = [start(command) for command in dict.fromkeys(commands)]
    pending = [change for change in install(layout, dry_run=True).changes if change.action != "keep"]
    if pending:
        more = f" and {len(pending) - 1} more" * (len(pending) > 1)
        raise _Broken(f"is out of date, or from another copy of locator: {pending[0].path}{more}")
    return ", ".join(results)


def _reminder(layout: Layout) -> str:
    """Codex notes in its settings each hook that the user has trusted."""
    with suppress(Uneditable):
        if layout.agent.name == "codex" and not read_config(layout.agent.home / "config.toml").get(
            ["hooks", "state"]
        ):
            return TRUST_CODEX_HOOKS
    return ""


def _expected(layout: Layout, launcher: Sequence[str]) -> list[Command]:
    hook = (*launcher, *layout.hook_command[-2:])
    as_written = tuple(shlex.split(shell_line(hook)))  # On Windows it has other slashes.
    servers = [(*launcher, "mcp"), (*launcher, "-C", WORKSPACE_FOLDER, "mcp")]
    return [*servers, hook, as_written] if launcher else []


def _registered(layout: Layout) -> list[Command]:
    commands: list[Command] = []
    for file, entries in layout.entries.items():
        try:
            config = read_config(file)
        except Uneditable as error:
            raise _Broken(f"{file} cannot be read ({error}); mend it first") from None
        for entry in entries:
            if isinstance(entry, Server | Hooks):
                found = [entry.command(config)] if isinstance(entry, Server) else entry.commands(config)
                if not any(found):
                    raise _Broken(f"has no {entry.label} in {file}")
                commands += map(tuple, found)
    return commands


def _start(command: Command) -> str:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        words = [word.replace(WORKSPACE_FOLDER, folder) for word in command]
        try:
            if not (program := find_program(words[0])):
                raise FileNotFoundError("there is no such program")
            words[0] = program
            if words[-2] == "hook":
                subprocess.run(words, input=b"{}", capture_output=True, timeout=_START_SECONDS, check=True)
                return "the hook runs"
            return f"the server starts and offers {_count_tools(words, Path(folder))} tools"
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            raise _Broken(f"`{' '.join(command)}` does not start: {str(cause) or 'no answer'}") from None


def _count_tools(command: list[str], folder: Path) -> int:
    import anyio  # noqa: PLC0415
    from mcp import Client, StdioServerParameters  # noqa: PLC0415

    async def count() -> int:
        server = StdioServerParameters(command=command[0], args=command[1:], cwd=folder, env=dict(os.environ))
        with anyio.fail_after(_START_SECONDS):
            async with Client(server) as client:
                return len((await client.list_tools()).tools)

    return anyio.run(count)
