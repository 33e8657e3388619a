"""The accepted memories on a file's lines."""

import json
from collections.abc import Callable, Iterable, Sequence

from locator.memory.anchors import prefilter
from locator.memory.anchors.checkout import Checkout
from locator.memory.model import Anchored
from locator.memory.reading.views import Viewer
from locator.memory.storing import ledger
from locator.memory.storing.state import History
from locator.store.cache import LISTED
from locator.store.records import Records
from locator.workspace import Workspace


def accepted_histories(records: Records, ids: Sequence[str]) -> list[History]:
    with records.reading() as db:
        return ledger.histories(db, f"status = 'accepted' AND id IN {LISTED}", json.dumps(ids))


def anchored_in(
    histories: Callable[[Sequence[str]], Iterable[History]],
    workspace: Workspace,
    rows: Sequence[prefilter.Row],
    paths: Sequence[str],
    buffers: dict[str, str],
) -> dict[str, list[Anchored]]:
    """By path. A memory whose code is gone is shown where that code was."""
    buffers = {path: text.replace("\r\n", "\n") for path, text in buffers.items()}
    viewer, root = Viewer(Checkout(workspace, buffers=buffers)), str(workspace.root)
    texts = {path: text for path in paths if (text := viewer.checkout.text(path)) is not None}
    ids = [id for path, text in texts.items() for id in prefilter.candidates(rows, root, path, text)]
    found: dict[str, list[Anchored]] = {}
    if not ids:
        return found
    pasts = [past for past in histories(ids) if past.status(past.shown) == "accepted"]
    for one in (past.shown for past in sorted(pasts, key=lambda past: past.confirmed(past.shown))):
        for state in viewer.anchors(one):
            if state.path in texts and state.status != "unmerged":
                last = texts[state.path].removesuffix("\n").count("\n") + 1
                start = min(state.start_line, last)
                end = start if state.status == "gone" else state.end_line
                anchored = Anchored(
                    start, end, one.memory, one.kind, one.text, state.stale, one.why, state.symbol
                )
                found.setdefault(state.path, []).append(anchored)
    return {path: sorted(each, key=lambda one: one.start_line) for path, each in found.items()}
