"""What redaction removes, what it leaves, and how fast. The benchmark `redaction` runs all three parts.

    python -m tests.bench.redaction forms [--show]          scores on the held-out forms
    python -m tests.bench.redaction trees FOLDER [--show]   lines changed in the source trees under FOLDER
    python -m tests.bench.redaction samples CLONE [--show]  recall on the samples of Samsung's CredSweeper

`--show` prints each miss, or each changed line.
"""

import argparse
import json
import os
import re
import subprocess
import time
from pathlib import Path

from locator.code.indexing import source
from locator.privacy.redact import REDACTED, redact
from locator.text import decode
from tests.bench import data
from tests.bench.bench import heading, row
from tests.privacy.forms import filled, read_forms

DRAWS = 5
LARGEST_FILE = 1_000_000
SAMPLES_COMMIT = "1ed2ca5cdd480667b938024464a37589b9af8564"
SAMPLE_KINDS = {"output": "code", "doc": "prose"}
SAMPLE_RULES = {
    "output": r"Token|Secret|Key|Auth|API|Credential|URL Credentials|CMD .*|(SQL |CURL User )?Password"
    r"|(Basic|Bearer) Authorization",
    "doc": r"DOC_CREDENTIALS|DOC_GET|PASSWD_PAIR|SECRET_PAIR",
}


def score_forms(show):
    """A secret counts as gone only if no four of its characters in a row are left."""
    secrets, ordinary = read_forms("held_out_secrets"), read_forms("held_out_ordinary")
    kept = []
    for form in secrets:
        for draw in range(DRAWS):
            text, secret = filled(form, draw)
            left = redact(text)
            pieces = (secret[start : start + 4] for start in range(len(secret) - 3))
            if any(piece in left and piece not in form for piece in pieces):
                kept.append(left)
    changed = [redact(text) for text in ordinary if redact(text) != text]
    total = len(secrets) * DRAWS
    row("made-up secrets that are gone", f"{total - len(kept)} of {total}")
    row("made-up ordinary texts that are unchanged", f"{len(ordinary) - len(changed)} of {len(ordinary)}")
    if show:
        print(*map(repr, kept + changed), sep="\n")


def score_samples(clone, show):
    """The values that CredSweeper's keyword rules find in its own samples, each line by itself."""
    for name, rules in SAMPLE_RULES.items():
        listed = subprocess.check_output(
            ["git", "show", f"{SAMPLES_COMMIT}:tests/data/{name}.json"], cwd=clone
        )
        found = {
            (line["line"], line["value"])
            for finding in json.loads(listed)
            if re.fullmatch(rules, finding["rule"])
            for line in finding["line_data_list"]
            if line["value"] and line["value"] in line["line"] and len(line["line"]) < 300
        }
        kept = sorted(line for line, value in found if redact(line).count(value) >= line.count(value))
        row(
            f"values that are gone from CredSweeper's {SAMPLE_KINDS[name]}",
            f"{len(found) - len(kept)} of {len(found)}",
        )
        if show:
            print(*map(repr, kept), sep="\n")


def source_files(folder):
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != ".git")
        for name in sorted(names):
            try:
                text = decode(source.read_bytes(parent, name, LARGEST_FILE))
            except source.Unusable:
                continue
            if text:
                yield Path(parent, name).relative_to(folder), text


def count_changes(folder, show):
    lines = size = changed = 0
    seconds = 0.0
    redact("load the vendors' rules first: lin_api_" + "aB3dE5gH7j" * 4)
    for path, text in source_files(folder):
        started = time.process_time()
        redacted = redact(text)
        seconds += time.process_time() - started
        lines, size = lines + text.count("\n"), size + len(text)
        if redacted != text:
            for number, (old, new) in enumerate(zip(text.split("\n"), redacted.split("\n"), strict=True), 1):
                changed += old != new
                if show and old != new:
                    start = max(0, new.find(REDACTED) - 60)
                    print(f"{path}:{number}\t{old[start : start + 130].strip()}")
    row("lines changed in the source trees", f"{changed:,} of {lines:,}")
    row("CPU time for them", f"{seconds:.1f} s for {size / 1e6:.0f} MB")


def score(bench):
    heading("", "Measured")
    score_forms(show=False)
    score_samples(data.clone_of(bench.data, data.CREDSWEEPER).root, show=False)
    for name in bench.size(data.TREES, ["express"]):
        tree = data.TREES[name]
        clone = data.clone_of(bench.data, tree["repository"])
        data.write_tree(clone, tree["commit"], tree["root"], bench.scratch / "trees" / name)
    count_changes(bench.scratch / "trees", show=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("forms", "trees", "samples"))
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    if args.what == "forms":
        score_forms(args.show)
    elif args.folder:
        (count_changes if args.what == "trees" else score_samples)(args.folder.resolve(), args.show)
    else:
        parser.error(f"{args.what} needs a folder")


if __name__ == "__main__":
    main()
