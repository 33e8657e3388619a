"""`install` and `uninstall`: work out every change first, then make them."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from locator.agents.bundled import MARK, skill_folder
from locator.agents.configs import Config, Uneditable
from locator.agents.entries import Entry, Server
from locator.agents.layouts import Layout
from locator.agents.receipt import Receipt, digest
from locator.store.files import write_atomically


@dataclass(frozen=True)
class Change:
    path: str
    action: str
    """create, update or remove; keep for a file that is the user's; fail for one that cannot be changed."""
    what: str
    reason: str = ""
    by_hand: str = ""
    """The settings that we could not add or remove."""
    _text: str | None = None


@dataclass(frozen=True)
class Outcome:
    agent: str
    scope: str
    changes: list[Change]
    todo: list[str]

    @property
    def failed(self) -> bool:
        return any(change.action == "fail" for change in self.changes)

    @property
    def changed(self) -> bool:
        return any(change.action in _WRITES for change in self.changes)


_WRITES = ("create", "update", "remove")


def install(layout: Layout, *, dry_run: bool = False) -> Outcome:
    receipt = Receipt.load(layout.folder)
    planned = [_edit(layout, file, entries, receipt, adding=True) for file, entries in layout.entries.items()]
    planned += [_place(layout, file, layout.files.get(file), receipt) for file in _own_files(layout, receipt)]
    changes = [change for change in planned if change]
    if not dry_run:
        changes = [_carry_out(change, receipt) for change in changes]
        receipt.command = list(layout.command)
        kept = {change.path for change in changes if change.action not in _WRITES}
        receipt.files = {path: known for path, known in receipt.files.items() if path in kept}
        receipt.files |= {
            str(file): digest(text) for file, text in layout.files.items() if str(file) not in kept
        }
        receipt.save(layout.folder)
    return Outcome(layout.agent.name, layout.scope, changes, layout.todo)


def uninstall(layout: Layout, *, dry_run: bool = False) -> Outcome:
    receipt, is_shared = Receipt.load(layout.folder), _has_twin(layout)
    planned = [
        _edit(layout, file, entries, receipt, adding=False)
        for file, entries in layout.entries.items()
        if not is_shared or isinstance(entries[0], Server)
    ]
    planned += [_place(layout, file, None, receipt) for file in _own_files(layout, receipt) if not is_shared]
    changes = [change for change in planned if change]
    if not dry_run:
        changes = [_carry_out(change, receipt) for change in changes]
        for folder in sorted(receipt.folders, key=len, reverse=True):
            _remove_if_empty(Path(folder))
        if not (is_shared or any(change.action == "fail" for change in changes)):
            Receipt.discard(layout.folder)
    return Outcome(layout.agent.name, layout.scope, changes, [])


def is_installed(layout: Layout) -> bool:
    return uninstall(layout, dry_run=True).changed


def read_config(file: Path) -> Config:
    return Config(file.suffix, _read(file) or "")


def _has_twin(layout: Layout) -> bool:
    with suppress(Uneditable):
        return bool(layout.twin and layout.twin[1].command(read_config(layout.twin[0])))
    return False


def _edit(
    layout: Layout, file: Path, entries: Sequence[Entry], receipt: Receipt, *, adding: bool
) -> Change | None:
    what = " and ".join(entry.label for entry in entries)
    try:
        _refuse_outside(layout, file)
        before = _read(file)
        undone = _edited(file, before or "", entries, adding=False)
        after = _edited(file, before or "", entries, adding=True) if adding else undone
        if adding and before == undone:
            receipt.keep_difference(file, _edited(file, after, entries, adding=False), before)
    except Uneditable as error:
        return Change(str(file), "fail", what, str(error), _edited(file, "", entries, adding=True))
    if after == (before or ""):
        return None
    if adding:
        return Change(str(file), "create" if before is None else "update", what, _text=after)
    original = receipt.mended(file, after)
    if (
        original is None
        and after.strip() in ("", "{}")
        and str(file) not in receipt.mends
        and not file.is_symlink()
    ):
        return Change(str(file), "remove", what)
    return Change(str(file), "update", what, _text=after if original is None else original)


def _edited(file: Path, text: str, entries: Sequence[Entry], *, adding: bool) -> str:
    config = Config(file.suffix, text)
    for entry in entries:
        entry.add(config) if adding else entry.remove(config)
    return config.text


def _own_files(layout: Layout, receipt: Receipt) -> list[Path]:
    """Those of this version, and those that an earlier one wrote."""
    return list(dict.fromkeys([*layout.files, *map(Path, receipt.files)]))


def _place(layout: Layout, file: Path, text: str | None, receipt: Receipt) -> Change | None:
    """The change that gives one of our own files this text, or removes it."""
    what = "skill" if skill_folder(file) else "hook" if file.parent.name == "hooks" else "plugin"
    try:
        _refuse_outside(layout, file)
        present = _read(file)
    except Uneditable as error:
        return Change(str(file), "keep", what, str(error))
    if present == text:
        return None
    if present is None:
        return Change(str(file), "create", what, _text=text)
    if MARK not in present:
        return Change(str(file), "keep", what, "it is not ours") if text else None
    if receipt.files.get(str(file), digest(present)) != digest(present):
        return Change(str(file), "keep", what, "it has been edited" + "; delete it to get ours" * bool(text))
    return Change(str(file), "update" if text else "remove", what, _text=text)


def _refuse_outside(layout: Layout, file: Path) -> None:
    if layout.root and not file.resolve().is_relative_to(layout.root):
        raise Uneditable("a link leads from it out of the project")


def _read(file: Path) -> str | None:
    try:
        return file.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise Uneditable("it is not UTF-8") from None
    except OSError as error:
        raise Uneditable(error.strerror or "it cannot be read") from None


def _carry_out(change: Change, receipt: Receipt) -> Change:
    file = Path(change.path)
    try:
        if change.action == "remove":
            file.unlink()
            if (skill := skill_folder(file)) or file.parent.parent.name == "plugins":
                _remove_if_empty(file.parent)
                _remove_if_empty(skill or file.parent)
        elif change._text is not None:
            missing = [str(folder) for folder in file.parents if not folder.exists()]
            receipt.folders = list(dict.fromkeys([*receipt.folders, *missing]))
            if file.exists():
                file.open("ab").close()  # A rename would get round a file that was made read-only.
            write_atomically(file.resolve(), change._text.encode(), keep_mode=True)
    except OSError as error:
        return Change(change.path, "fail", change.what, error.strerror or str(error))
    return change


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        if os.listdir(folder) == ["__pycache__"]:  # Hermes leaves one beside our plugin.
            shutil.rmtree(folder / "__pycache__")
        folder.rmdir()
