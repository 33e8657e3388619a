"""Has an agent answer one prompt, with no way to write.

Each runs in an empty temporary folder with its tools turned off, as far as it allows. So it loads none of
the project's settings, and its transcript is not one of the project's.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from locator.agent_table import Agent
from locator.agents.configs import Uneditable
from locator.agents.installer import read_config
from locator.errors import LocatorError
from locator.programs import find_program
from locator.render.plain import clip

_ERROR_LENGTH = 600
_SECONDS_TO_END = 3
_GEMINI_POLICY = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


@dataclass(frozen=True)
class _Call:
    args: list[str]
    env: dict[str, str] = field(default_factory=dict)
    prompt_flag: str = ""
    """For an agent that does not take the prompt on stdin."""


def program_of(agent: Agent) -> str:
    if agent.name not in _CALLS:
        raise LocatorError(f"{agent.title} cannot be asked. Choose from {', '.join(_CALLS)}.")
    if not (program := find_program(agent.program)):
        raise LocatorError(
            f"{agent.title} was not found: `{agent.program}` is not on PATH. Install it first."
        )
    return program


def complete(agent: Agent, prompt: str, *, model: str | None, timeout: float) -> str:
    with tempfile.TemporaryDirectory(prefix="locator-ask-", ignore_cleanup_errors=True) as folder:
        call = _CALLS[agent.name](agent, Path(folder))
        command = [program_of(agent), *call.args, *([f"--model={model}"] if model else [])]
        command += [call.prompt_flag, prompt] if call.prompt_flag else []
        _refuse_what_cmd_would_run(agent, command)
        with subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, "PWD": folder, **call.env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as child:
            try:
                output, errors = child.communicate("" if call.prompt_flag else prompt, timeout)
            except subprocess.TimeoutExpired:
                _end(child)
                raise LocatorError(
                    f"{agent.title} gave no answer in {timeout:g} s. Raise --timeout."
                ) from None
    if child.returncode or not output.strip():
        said = clip((errors + output)[-_ERROR_LENGTH:], _ERROR_LENGTH) or "it printed nothing"
        raise LocatorError(f"{agent.title} gave no answer: {said}. Check that it works by itself.")
    return output.strip()


def _refuse_what_cmd_would_run(agent: Agent, command: list[str]) -> None:
    """Windows starts a batch file through cmd, which cuts its arguments at a line end and obeys their `&`."""
    if command[0].lower().endswith((".cmd", ".bat")) and re.search(r'[\r\n"%&|<>^]', "".join(command[1:])):
        raise LocatorError(
            f"{command[0]} is a batch file, to which this text cannot be passed safely. "
            f"Put {agent.program}.exe before it on PATH, or ask another agent."
        )


def _end(child: "subprocess.Popen[str]") -> None:
    """Asked first, since a launcher passes that on to the real program and cannot pass on a kill."""
    if sys.platform == "win32" and (taskkill := find_program("taskkill")):  # There it can pass on neither.
        subprocess.run([taskkill, "/T", "/F", "/PID", str(child.pid)], capture_output=True)
    child.terminate()
    with suppress(subprocess.TimeoutExpired):
        child.wait(_SECONDS_TO_END)
    child.kill()


def _claude(agent: Agent, folder: Path) -> _Call:
    return _Call(["--print", "--tools=", "--strict-mcp-config", "--no-session-persistence"])


def _codex(agent: Agent, folder: Path) -> _Call:
    args = ["exec", "--sandbox=read-only", "--skip-git-repo-check", "--ephemeral", "--ignore-rules"]
    # Its sandbox does not hold MCP servers, which also come with plugins and apps.
    args += [
        "--disable=plugins",
        "--disable=apps",
        "--disable=shell_tool",
        "--disable=multi_agent",
        "--config=agents.enabled=false",
    ]
    with suppress(Uneditable):
        for name in read_config(agent.home / "config.toml").get(["mcp_servers"]) or ():
            args.append(f"--config=mcp_servers.{name}.enabled=false")
    return _Call(args)


def _opencode(agent: Agent, folder: Path) -> _Call:
    config = {"agent": {"locator-ask": {"mode": "primary", "permission": {"*": "deny"}}}}
    args = ["run", "--agent=locator-ask", "--title=locator ask"]
    return _Call(args, {"OPENCODE_CONFIG_CONTENT": json.dumps(config)})


def _pi(agent: Agent, folder: Path) -> _Call:
    return _Call(["--print", "--no-tools", "--no-session", "--no-skills"])


def _gemini(agent: Agent, folder: Path) -> _Call:
    policy = folder / "policy.toml"
    policy.write_text(_GEMINI_POLICY, encoding="utf-8")
    options = ["--approval-mode=default", f"--policy={policy}", "--allowed-mcp-server-names=none"]
    return _Call([*options, "--skip-trust", "--prompt=Answer the question above."])


def _hermes(agent: Agent, folder: Path) -> _Call:
    # It cannot be given no tools at all; this set only keeps a list in memory.
    return _Call(["--toolsets=todo"], {"TERMINAL_CWD": str(folder)}, prompt_flag="--oneshot")


def _cursor(agent: Agent, folder: Path) -> _Call:
    return _Call(["--print", "--mode=ask", "--trust", "--output-format=text"])


_CALLS: dict[str, Callable[[Agent, Path], _Call]] = {
    "claude": _claude,
    "codex": _codex,
    "opencode": _opencode,
    "pi": _pi,
    "gemini": _gemini,
    "hermes": _hermes,
    "cursor": _cursor,
}
