"""The command group."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from locator import __version__
from locator.cli.failures import asks_for_json, reported
from locator.editor_paths import given_folder
from locator.errors import LocatorError

# As `--help` shows them. Each is the `command` of the module with its name.
TOPICS = {
    "Ask": ("locate", "refs", "why", "recall", "outline", "get", "ask"),
    "Remember": ("remember", "review", "memory", "doc", "context", "sessions", "forget"),
    "Connect": ("install", "uninstall", "mcp", "lsp", "view", "serve", "hook"),
    "Share": ("sync", "export", "import"),
    "Maintain": ("index", "status", "doctor", "projects", "check", "eval"),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in TOPICS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = "import_" if cmd_name == "import" else cmd_name
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"locator.cli.commands.{module}").command
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if not args[0].startswith("-") and not ctx.resilient_parsing and not self.get_command(ctx, args[0]):
            from difflib import get_close_matches  # noqa: PLC0415

            near = get_close_matches(args[0], self.list_commands(ctx), n=1)
            hint = f"Did you mean `locator {near[0]}`?" if near else "To search, use `locator locate QUERY`."
            ctx.fail(f"There is no command {args[0]!r}. {hint}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for topic, names in TOPICS.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(topic):
                formatter.write_dl([(f"{n:9}", c.get_short_help_str(90)) for n, c in commands.items()])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["json"] = asks_for_json(args)
        with reported(ctx.meta["json"]):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with reported(ctx.meta["json"]):
            try:
                result = super().invoke(ctx)
                sys.stdout.flush()
            except BrokenPipeError:
                for stream in (sys.stdout, sys.stderr):  # Either may be the pipe, as with `2>&1 | head`.
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
                ctx.exit(0)
            except KeyboardInterrupt:
                ctx.exit(130)
        return result


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option(
    "-C",
    "folders",
    multiple=True,
    type=click.Path(),
    metavar="DIR",
    help="Run as if started in DIR.",
)
@click.version_option(__version__, prog_name="locator")
def cli(folders: tuple[str, ...]) -> None:
    """Where is the code that does X, why is it there, and what did we decide?

    Exit codes: 0 for an answer, 1 for no match or a failed check, 2 for an error. With --json, an error is
    also printed as a JSON object with "error".
    """
    for folder in filter(None, map(given_folder, folders)):
        try:
            os.chdir(folder)
        except OSError as error:
            raise LocatorError(f"Cannot change to {folder}: {error.strerror}.") from None


def run() -> None:
    if sys.platform == "win32":
        from locator.cli.windows import mend_streams  # noqa: PLC0415

        mend_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    try:
        cli(prog_name="locator", windows_expand_args=False)
    except Exception:  # A fault of ours must not exit with 1, which means "no match".
        sys.excepthook(*sys.exc_info())
        sys.exit(2)
