"""The `locator` command."""

import atexit
import gc
import os
import sys

from locator.programs import safe_search

_QUERIES = (["locate"], ["why"], ["recall"], ["context"])


def main() -> None:
    # Our matrices are small: starting a thread for each core costs more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.update(safe_search())
    # Start-up makes many objects and no garbage, and at exit there is nothing worth collecting.
    gc.set_threshold(50_000)
    if sys.argv[1:2] == ["hook"] and len(sys.argv) > 2 and "--help" not in sys.argv:
        # A hook must not slow its agent, so it skips the command-line library.
        from locator.agents.hook import main as hook  # noqa: PLC0415

        hook(sys.argv[2:])
        return
    from locator.cli.main import run  # noqa: PLC0415

    codes: list[int] = []
    if sys.argv[1:2] in _QUERIES:
        atexit.register(_leave_at_once, codes)  # Registered first, so it runs after all others.
    try:
        run()
    except SystemExit as leaving:
        if isinstance(leaving.code, int):
            codes.append(leaving.code)
        raise
    finally:
        gc.freeze()


def _leave_at_once(codes: list[int]) -> None:
    """Taking the interpreter and the model apart would be a tenth of a query's time."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, ValueError):  # Python's own exit deals with a broken stream.
        return
    if codes:
        os._exit(codes[0])


if __name__ == "__main__":
    main()
