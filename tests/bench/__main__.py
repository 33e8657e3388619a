"""Runs the speed benchmarks one after another: `python -m tests.bench [OPTIONS]`. Use an idle machine.

Those that need outside data run when it is given. docs/benchmarks.md names the data.
"""

import argparse
import subprocess
import sys
import tempfile
import timeit

from tests.support.environment import MACHINE, bare_environment
from tests.support.tools import CHECKOUT


def reference_loop():
    """How fast this machine is just now. A shared one can vary by half."""
    return min(timeit.repeat("sum(n * n for n in range(100_000))", number=10)) * 100


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--source", help="a large C tree, such as Debian's linux-source")
    parser.add_argument("--conversations", nargs=2, metavar=("REPO", "TRANSCRIPTS"))
    parser.add_argument("--labelled", nargs=2, metavar=("TREES", "LABELS"))
    parser.add_argument("--semble", metavar="COMMAND", help="to compare with, on the tree of --source")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runs = [["mcp", "speed"], ["lsp"], ["memory", "scale"], ["history"], ["sync"]]
        runs += [["memory", "anchors", str(CHECKOUT / "locator")], ["growth", *(args.conversations or ())]]
        if args.conversations:
            repo, transcripts = args.conversations
            runs += [["sessions", repo, transcripts], ["web", repo, transcripts]]
            runs += [["history", "--repo", repo, "--transcripts", transcripts]]
        if args.labelled:
            runs += [["mcp", "tokens", *args.labelled]]
        if args.source:
            runs += [["scale", args.source, scratch, *(["--semble", args.semble] if args.semble else ())]]
        failed, peer = False, {name: value for name, value in MACHINE.items() if name.startswith("SEMBLE_")}
        for name, *rest in runs:
            print(f"\n== {name} {' '.join(rest)} (reference loop {reference_loop():.1f} ms)", flush=True)
            command = [sys.executable, "-m", f"tests.bench.{name}", *rest]
            run = subprocess.run(command, cwd=CHECKOUT, env=bare_environment(scratch, models=True) | peer)
            failed |= run.returncode != 0
    sys.exit(failed)


if __name__ == "__main__":
    main()
