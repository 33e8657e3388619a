"""locator for Hermes: passes its events to `locator hook`. managed-by: locator"""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path

LOCATOR = ["locator"]
FILE_TOOLS = ("read_file", "write_file", "patch")


def program():
    """Its full path. A bare name would be looked for in the project too, on Windows or by a relative PATH."""
    if os.path.isabs(LOCATOR[0]):
        return LOCATOR[0]
    name = LOCATOR[0] + (".exe" if os.name == "nt" else "")
    files = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next(filter(os.path.isfile, files), str(Path.home() / ".local" / "bin" / name))


def hook(name, session_id, **more):
    """The context that locator wants added, or ""."""
    folder = os.environ.get("TERMINAL_CWD") or os.getcwd()
    payload = {"hook_event_name": name, "session_id": session_id, "cwd": os.path.abspath(folder), **more}
    with suppress(OSError, ValueError, KeyError, subprocess.SubprocessError):
        data = json.dumps(payload, default=str).encode()
        command = [program(), *LOCATOR[1:], "hook", "hermes"]
        run = subprocess.run(command, input=data, capture_output=True, timeout=10)
        return json.loads(run.stdout)["hookSpecificOutput"]["additionalContext"]
    return ""


def before_turn(session_id="", user_message="", **_):
    context = hook("UserPromptSubmit", session_id, prompt=user_message)
    return {"context": context} if context else None


def after_tool(tool_name="", args=None, result="", session_id="", **_):
    if tool_name not in FILE_TOOLS:
        return None
    context = hook("PostToolUse", session_id, tool_name=tool_name, tool_input=args)
    return f"{result}\n\n{context}" if context else None


def register(ctx):
    ctx.register_hook("pre_llm_call", before_turn)
    ctx.register_hook("transform_tool_result", after_tool)
    # Despite its name, the first of these fires after every turn.
    ctx.register_hook("on_session_end", lambda session_id="", **_: hook("Stop", session_id))
    ctx.register_hook("on_session_finalize", lambda session_id="", **_: hook("SessionEnd", session_id))
    # In a clone and at project scope alike, the skills lie beside the folder of plugins.
    for file in sorted(Path(__file__).resolve().parents[2].glob("skills/*/SKILL.md")):
        if "managed-by: locator" in file.read_text(encoding="utf-8", errors="replace"):
            ctx.register_skill(file.parent.name, file)
