"""`locator hook AGENT`: reads one event, hands slow work to a detached process, and always exits 0."""

import os
import sys
import threading

from locator.agents.events import COMPACT, END, PROMPT, START, TOOL, TURN, Event, in_known_project
from locator.agents.shown import Shown
from locator.agents.touched import Touch, touched

_INPUT_SECONDS = 1.0


def main(args: list[str]) -> None:
    try:
        output = os.dup(1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # The agent would take a library's chatter for ours.
        if reply := _respond("".join(args[:1])):
            os.write(output, reply.encode() + b"\n")
    finally:
        os._exit(0)  # Any other code would make the agent block a prompt, or go round again.


def hand_off(folder: str, job: str) -> None:
    from locator.detach import detach  # noqa: PLC0415

    detach("locator.agents.worker", folder, job)


def _respond(agent: str) -> str:
    waiting = _give_up_after(_INPUT_SECONDS)
    event = Event.parse(sys.stdin.buffer.read())
    waiting.cancel()
    if not event.kind or not in_known_project(event.folder):
        return ""
    if event.kind in (TURN, COMPACT, END):
        hand_off(event.folder, "end" if event.kind == END else "turn")
    if event.kind in (TURN, END) or not event.session:
        return ""
    shown = Shown(event)
    if event.kind == COMPACT or event.source in ("compact", "clear"):
        shown.clear()
    touches = touched(event) if event.kind == TOOL else []
    if event.kind == COMPACT or not _may_have_news(event, touches, shown):
        return ""
    from locator import Project, settings  # noqa: PLC0415
    from locator.agents.briefing import briefing  # noqa: PLC0415

    _give_up_after(settings.load(None).agents.hook_timeout)
    context = briefing(Project(event.folder), event, touches, shown)
    return event.reply(context, agent) if context else ""


def _may_have_news(event: Event, touches: list[Touch], shown: Shown) -> bool:
    """The quick look that spares most prompts and tool calls the slow one."""
    if event.kind == TOOL and not touches:
        return event.starts_late and not shown.setup()
    if event.kind == START or not (setup := shown.setup()):
        return True
    root, store, per_prompt = setup
    if event.kind == PROMPT:
        return per_prompt
    from locator.memory.anchors.prefilter import may_have_anchors  # noqa: PLC0415

    paths = [os.path.realpath(touch.path) for touch in touches]
    return any(
        not path.startswith(root + os.sep)
        or may_have_anchors(store, root, path[len(root) + 1 :].replace(os.sep, "/"))
        for path in paths
    )


def _give_up_after(seconds: float) -> threading.Timer:
    timer = threading.Timer(seconds, os._exit, [0])
    timer.start()
    return timer
