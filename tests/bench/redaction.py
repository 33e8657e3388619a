"""What redaction removes, what it leaves, and how fast.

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
from tests.privacy.forms import filled, read_forms

DRAWS = 5
LARGEST_FILE = 1_000_000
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
    print(f"secrets gone: {total - len(kept)} of {total} ({1 - len(kept) / total:.1%}), {len(secrets)} forms")
    print(f"ordinary texts unchanged: {len(ordinary) - len(changed)} of {len(ordinary)}")
    if show:
        print(*map(repr, kept + changed), sep="\n")


def score_samples(clone, show):
    """The values that CredSweeper's keyword rules find in its own samples, each line by itself."""
    for name, rules in SAMPLE_RULES.items():
        listed = subprocess.check_output(["git", "-C", clone, "show", f"HEAD:tests/data/{name}.json"])
        found = {
            (line["line"], line["value"])
            for finding in json.loads(listed)
            if re.fullmatch(rules, finding["rule"])
            for line in finding["line_data_list"]
            if line["value"] and line["value"] in line["line"] and len(line["line"]) < 300
        }
        kept = sorted(line for line, value in found if redact(line).count(value) >= line.count(value))
        print(f"{name}: {len(found) - len(kept)} of {len(found)} values gone")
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
    files = lines = size = changed = 0
    seconds = 0.0
    redact("load the vendors' rules first: lin_api_" + "aB3dE5gH7j" * 4)
    for path, text in source_files(folder):
        started = time.process_time()
        redacted = redact(text)
        seconds += time.process_time() - started
        files, lines, size = files + 1, lines + text.count("\n"), size + len(text)
        if redacted != text:
            for number, (old, new) in enumerate(zip(text.split("\n"), redacted.split("\n"), strict=True), 1):
                changed += old != new
                if show and old != new:
                    start = max(0, new.find(REDACTED) - 60)
                    print(f"{path}:{number}\t{old[start : start + 130].strip()}")
    print(f"{changed:,} of {lines:,} lines changed, in {files:,} files")
    print(f"{size / 1e6:.0f} MB in {seconds:.1f} s of CPU")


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
