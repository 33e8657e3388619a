"""`locator hook AGENT`: reads one event, hands slow work to a detached process, and always exits 0."""

import os
import sys
import threading

from locator.agents.events import COMPACT, END, TOOL, TURN, Event, in_known_project

_INPUT_SECONDS = 1.0


def main(args: list[str]) -> None:
    try:
        output = os.dup(1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # The agent would take a library's chatter for ours.
        if reply := _respond():
            os.write(output, reply.encode() + b"\n")
    finally:
        os._exit(0)  # Any other code would make the agent block a prompt, or go round again.


def hand_off(folder: str, job: str) -> None:
    """Starts the worker as `project.background.detach` would. Importing that takes too long for a hook."""
    import subprocess

    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.IDLE_PRIORITY_CLASS
    subprocess.Popen(
        [sys.executable, "-P", "-m", "locator.agents.worker", folder, job],
        cwd=sys.prefix,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )


def _respond() -> str:
    waiting = _give_up_after(_INPUT_SECONDS)
    event = Event.parse(sys.stdin.buffer.read())
    waiting.cancel()
    if not event.kind or not in_known_project(event.folder):
        return ""
    if event.kind in (TURN, COMPACT, END):
        hand_off(event.folder, "end" if event.kind == END else "turn")
    if event.kind in (TURN, END) or not event.session:
        return ""
    context = _context_for(event)
    return event.reply(context) if context else ""


def _context_for(event: Event) -> str:
    from locator.agents.touched import touched

    touches = touched(event) if event.kind == TOOL else []
    if event.kind == TOOL and not touches:
        return ""
    from pathlib import Path

    from locator import settings
    from locator.agents.briefing import briefing
    from locator.workspace import Workspace

    _give_up_after(settings.load(None).agents.hook_timeout)
    return briefing(Workspace.find(Path(event.folder)), event, touches)


def _give_up_after(seconds: float) -> threading.Timer:
    timer = threading.Timer(seconds, os._exit, [0])
    timer.start()
    return timer
