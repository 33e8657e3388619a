"""Reads, writes and compares the golden files. `LOCATOR_UPDATE_GOLDEN=1 pytest tests/golden` writes them."""

import json
import sys
from pathlib import Path
from statistics import fmean

from tests.support.environment import MACHINE

SHOWN = 3
"""So many hits of each answer are pinned."""
DEPTH = 10
ROUNDING = 0.004


def check(name, answers, ranks, changed):
    """`ranks` are those of the first right result, or None. Returns the golden answers."""
    file = Path(__file__).parent / "fixtures" / f"{name}.json"
    figures = {
        "recall@1": round(fmean(rank == 1 for rank in ranks), 3),
        "MRR": round(fmean(1 / rank if rank else 0 for rank in ranks), 3),
    }
    if MACHINE.get("LOCATOR_UPDATE_GOLDEN"):
        _write(file, figures, answers)
    golden = json.loads(file.read_text(encoding="utf-8"))
    different = {
        query: {"golden": golden["answers"].get(query), "today": answer[:SHOWN]}
        for query, answer in answers.items()
        if query not in golden["answers"] or changed(golden["answers"][query], answer)
    }
    assert not different and all(figures[key] >= golden[key] for key in figures), (
        f"{json.dumps(different, indent=1)}\n"
        + ", ".join(f"{key} was {golden[key]} and is {figures[key]}" for key in figures)
        + ". If that is meant, set LOCATOR_UPDATE_GOLDEN=1, run this again and read the diff."
    )
    return golden["answers"]


def _write(file, figures, answers):
    blocks = [
        f" {json.dumps(query)}: [" + ",".join(f"\n  {json.dumps(hit)}" for hit in answer[:SHOWN]) + "\n ]"
        for query, answer in answers.items()
    ]
    file.write_text(json.dumps(figures)[:-1] + ', "answers": {\n' + ",\n".join(blocks) + "\n}}\n")


def ranking_changed(golden, today, leeway=ROUNDING):
    """A hit is its label, its score and any parts of it that are exact.

    The model's arithmetic differs between processors, so scores get `leeway`, and hits within it may swap.
    """
    now = {label: numbers for label, *numbers in reversed(today)}
    for label, score, *exact in golden:
        if label not in now or abs(now[label][0] - score) > leeway:
            return True
        if any(abs(old - new) > ROUNDING for old, new in zip(exact, now[label][1:], strict=True)):
            return True
    if len(golden) < SHOWN:
        return len(today) > len(golden)
    pinned = {hit[0] for hit in golden}
    return any(score > golden[-1][1] + leeway for label, score, *_ in today if label not in pinned)


def first_right(rights):
    return next((rank for rank, right in enumerate(rights, 1) if right), None)


def without_effect(names, changes_a_golden, monkeypatch):
    """Those of the constants that can be switched off unnoticed: a factor at 1, any other at 0."""
    modules = [module for path, module in sys.modules.items() if path.startswith("locator.")]
    unnoticed = []
    for name in names.split():
        homes = [module for module in modules if name in vars(module)]
        assert homes, f"There is no constant {name}"
        with monkeypatch.context() as patch:
            for home in homes:
                value = getattr(home, name)
                multiplies = name.endswith(("BOOST", "FACTOR", "FRAMING_WEIGHT")) and name != "USE_BOOST"
                off = dict.fromkeys(value, 1) if isinstance(value, dict) else int(multiplies)
                patch.setattr(home, name, off)
            if not changes_a_golden():
                unnoticed.append(name)
    return unnoticed
