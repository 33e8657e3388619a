"""CPU time to read and redact a folder of transcripts, or to redact a folder of source code.

Usage: python -m tests.bench.transcripts FOLDER
"""

import sys
from pathlib import Path
from time import process_time


def timed(work):
    start = process_time()
    return work(), process_time() - start


def redact_all(texts):
    from locator.privacy.redact import redact

    return sum(redact(text) != text for text in texts)


def main(folder):
    from locator.sessions.readers import UNKNOWN, detect, read

    sources = [source for source in detect(folder) if source.format != UNKNOWN]
    if sources:
        readings, seconds = timed(lambda: [read(source) for source in sources])
        turns = [turn for reading in readings for found in reading.transcripts for turn in found.turns]
        size = sum(source.path.stat().st_size for source in sources)
        print(f"read {size / 1e6:.0f} MB, {len(turns)} turns: {seconds:.2f} s")
        texts = [text for turn in turns for block in turn.blocks for text in (block.text, block.old_text)]
    else:
        files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
        texts = [path.read_text(errors="replace") for path in files]
    changed, seconds = timed(lambda: redact_all(texts))
    print(f"redacted {sum(map(len, texts)) / 1e6:.1f} MB, {changed} texts changed: {seconds:.3f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
