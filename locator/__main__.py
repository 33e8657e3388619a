"""The `locator` command."""

import gc
import os
import sys


def main() -> None:
    # Our matrices are small: starting a thread for each core costs more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.argv[1:2] == ["hook"] and len(sys.argv) > 2 and "--help" not in sys.argv:
        # A hook must not slow its agent, so it skips the command-line library.
        from locator.agents.hook import main as hook

        hook(sys.argv[2:])
        return
    # Start-up makes many objects and no garbage, and at exit there is nothing worth collecting.
    gc.set_threshold(50_000)
    from locator.cli.main import run

    try:
        run()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
