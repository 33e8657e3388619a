"""A worker of the team server: answers pickled questions from stdin, until the server has gone."""

import gc
import os
import pickle
import sys
from contextlib import suppress

from locator import LocatorError, Project


def _serve() -> None:
    gc.set_threshold(50_000)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not write into the pipe.
    workspace, name, args, options = pickle.load(sys.stdin.buffer)
    project = Project(workspace.root)
    project.workspace = workspace  # It names the server's store, whichever the checkout has adopted since.
    project = project.confined()
    with project.watching():
        while True:
            try:
                answer = getattr(project, name)(*args, **options)
            except Exception as error:  # The server meets any but a plain refusal again, and reports it.
                answer = error if type(error) is LocatorError else None
            pickle.dump(answer, answers)
            answers.flush()
            _, name, args, options = pickle.load(sys.stdin.buffer)


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        _serve()
