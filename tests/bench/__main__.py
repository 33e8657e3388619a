"""Measures the figures of docs/benchmarks.md, and prints them as the rows of its tables.

Times need an idle Linux machine. What lacks its data is left out, with a word on how to get it.
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
import timeit
from importlib import import_module
from pathlib import Path

from tests.bench import data
from tests.bench.bench import Bench

# Name: the function, and the data that it needs. In this order, later ones reuse what earlier ones indexed.
BENCHMARKS = {
    "locate": ("locate:score", ["trees"]),
    "pasted": ("pasted:score", ["trees"]),
    "reports": ("reports:score", ["swebench", "reported"]),
    "tokens": ("agents:tokens", ["trees", "labels"]),
    "fit": ("fit_ranker:leave_out", ["trees", "labels"]),
    "race": ("race:race", ["tokio", "semble"]),
    "arrival": ("arrival:arrival", ["trees"]),
    "refs": ("references:score", ["trees", "labels"]),
    "recall": ("recall:score", ["locomo"]),
    "rerank": ("recall:reranked", ["locomo"]),
    "sessions": ("sessions:speed", ["entire"]),
    "links": ("links:score", ["entire"]),
    "every-link": ("every_link:score", ["entire", "checkpoints"]),
    "answers": ("answers:score", ["entire", "answers"]),
    "chooser": ("fit_chooser:leave_out", ["entire", "answers"]),
    "why": ("why:speed", ["entire"]),
    "why-file": ("origins:whole_file", ["curl"]),
    "origins": ("origins:compare", ["histories"]),
    "web": ("web:speed", ["entire"]),
    "redaction": ("redaction:score", ["trees", "credsweeper"]),
    "agents": ("agents:speed", []),
    "lsp": ("lsp:speed", []),
    "memory": ("memory:scale", []),
    "mined": ("mined:first_proposals", ["entire"]),
    "anchors": ("memory:on_real_code", ["trees"]),
    "sync": ("sync:traffic", []),
    "install": ("install:size", []),
    "scale": ("scale:usual", ["linux"]),
    "ten-times": ("scale:ten_times", ["linux", "entire"]),
}
ONLY_BY_NAME = ("fit", "reports", "rerank", "ten-times")


def reference_loop():
    """How fast this machine is at the moment, in ms. A shared one can vary by half."""
    return min(timeit.repeat("sum(n * n for n in range(100_000))", number=10, repeat=3)) * 100


def measure(name, bench):
    module, function = BENCHMARKS[name][0].split(":")
    with tempfile.TemporaryDirectory(dir=bench.work, ignore_cleanup_errors=True) as scratch:
        bench.scratch = bench.enter(Path(scratch))
        getattr(import_module(f"tests.bench.{module}"), function)(bench)


def succeeds(name, bench):
    """In a process of its own, so that none counts the memory or the warm caches of another."""
    print(f"\n### {name}\n", flush=True)
    speed, start = reference_loop(), time.perf_counter()
    child = multiprocessing.get_context("fork").Process(target=measure, args=(name, bench))
    child.start()
    child.join()
    outcome = "FAILED after" if child.exitcode else "Took"
    print(f"\n{outcome} {time.perf_counter() - start:.0f} s; reference loop {speed:.1f} ms.", flush=True)
    return not child.exitcode


def main():
    parser = argparse.ArgumentParser(
        "python -m tests.bench",
        description=__doc__,
        epilog="FOLDER may hold:\n" + "\n".join(f"  {name}: {data.how(name)}" for name in data.PIECES),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="the outside data, which is only read")
    names = f"of: {', '.join(BENCHMARKS)}. Without it, all but {', '.join(ONLY_BY_NAME)}"
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, metavar="NAME", help=names)
    parser.add_argument(
        "--small", action="store_true", help="a trial at a tiny size: the figures mean nothing"
    )
    parser.add_argument("--work", type=Path, metavar="FOLDER", help="keeps indexes there for a later run")
    args = parser.parse_args()
    if args.data and not args.data.is_dir():
        parser.error(f"--data: {args.data} is not a folder")

    wanted = [name for name in BENCHMARKS if (name in args.only if args.only else name not in ONLY_BY_NAME)]
    folder, failed, left_out = args.data and args.data.resolve(), [], {}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        work = Path(args.work or temporary).resolve() / ("small" if args.small else "full")
        work.mkdir(parents=True, exist_ok=True)
        for name in wanted:
            if lacking := [piece for piece in BENCHMARKS[name][1] if data.missing(folder, piece)]:
                for piece in lacking:
                    left_out.setdefault(piece, []).append(name)
            elif not succeeds(name, Bench(folder, work, args.small)):
                failed.append(name)
    for piece, names in left_out.items():
        print(f"\nNot run: {', '.join(names)}. In the folder of --data, {data.how(piece, folder)}")
    if failed:
        print(f"\nFailed: {', '.join(failed)}.")
    return 1 if failed or (args.only and left_out) else 0


if __name__ == "__main__":
    sys.exit(main())
