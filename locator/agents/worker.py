"""The detached process behind hooks and `install`: `python -m locator.agents.worker FOLDER JOB`."""

import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from locator.agents.shown import forget_old_conversations
from locator.store.files import locked
from locator.workspace import Workspace

# An agent fires its hook a moment before the turn's last line reaches the transcript.
_SETTLE_SECONDS = 0.3
_NICENESS = 10
_JOBS = ("index", "turn", "end")


def failure_file(workspace: Workspace) -> Path:
    """Holds the last run's error, for `doctor`."""
    return workspace.cache_dir / "hooks.failed"


def work(workspace: Workspace, job: str) -> None:
    """One process runs and one waits to run after it. Any other leaves its job for the one that waits."""
    folder = workspace.cache_dir
    wanted = {name: folder / f"hooks.{workspace.checkout_name}.{name}.wanted" for name in _JOBS}
    wanted[job].touch()
    with ExitStack() as running:
        with locked(folder / f"hooks.{workspace.checkout_name}.waiting.lock", wait=False) as first:
            if not first:
                return
            time.sleep(_SETTLE_SECONDS)
            running.enter_context(locked(folder / "hooks.running.lock"))
        jobs = {name for name, file in wanted.items() if file.exists()}
        for name in jobs:
            wanted[name].unlink()
        wait = 0.0
        try:
            wait = _run(workspace.root, jobs)
        except Exception as error:
            failure_file(workspace).write_text(f"{type(error).__name__}: {error}", encoding="utf-8")
        else:
            failure_file(workspace).unlink(missing_ok=True)
    if wait:
        # No further hook may come, so one process stays for the push that was postponed.
        with locked(folder / "hooks.postponed.lock", wait=False) as only:
            if not only:
                return
            time.sleep(wait)
        if folder.is_dir():
            work(workspace, "turn")


def _run(root: Path, jobs: set[str]) -> float:
    """Gives the seconds until a postponed push may go."""
    from locator import Project  # noqa: PLC0415

    project = Project(root)
    if "index" in jobs:
        project.index(vectors=False)
        project._services.vectors.start_background()
    if jobs - {"index"}:
        project.update_sessions()
    if "end" in jobs:
        forget_old_conversations()
        project.tidy()
    exchanges = project.sync_if_allowed().remotes if jobs - {"index"} else []
    return max((one.postponed for one in exchanges), default=0)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    work(Workspace.find(Path(sys.argv[1])), sys.argv[2])
