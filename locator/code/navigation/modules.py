"""From the module that an import names to its files. A stem is a module's path without an extension."""

import os
import posixpath
import re
import sqlite3
from collections.abc import Iterator
from functools import cache

from locator.code.indexing.catalog import lines_of
from locator.code.navigation.marked import MarkedFile
from locator.code.navigation.rules import Rules, rules_of

_SOURCE_FOLDERS = ("", "src", "lib")
_SCHEME = re.compile(r"^\w+:(?=\w+/)")
_EXTENSION = re.compile(r"(?:\.d)?\.\w+$")
# `@/a`, `~/a` and `$lib/a`: what build tools let stand for a folder further up.
_FOLDER_ALIAS = re.compile(r"^[@~#$]/?")


def stem_of(path: str, rules: Rules) -> str:
    folder, name = posixpath.split(stem := _EXTENSION.sub("", path))
    return folder if rules.shared_by == "folder" or name in rules.index_files else stem


def join(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def _folders_above(path: str) -> Iterator[str]:
    while path:
        yield (path := posixpath.dirname(path))


class Modules:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.find = cache(self._find)
        self.files = cache(self._files)
        self._packages = cache(self._read_packages)
        self._ending_in = cache(self._stems_ending_in)

    def _find(self, file: MarkedFile, module: str) -> str | None:
        """The stem of the module that `file` names so. None if it is not in the project."""
        found = [stem for stem in self._guesses(file, module) if self.exists(stem, file.rules)]
        return min(found, key=lambda stem: not self.files(stem, file.rules), default=None)

    def exists(self, stem: str, rules: Rules) -> bool:
        """A folder counts too, since it may hold only modules."""
        query = "SELECT 1 FROM files WHERE path > ? AND path < ?"
        if self.files(stem, rules) or (rules.shared_by == "folder" and not stem):
            return True
        holds_modules = rules.module_separator != "/" or rules.shared_by == "folder"
        return holds_modules and (
            not stem or bool(self._db.execute(query, (f"{stem}/", f"{stem}0")).fetchone())
        )

    def root_of(self, file: MarkedFile) -> str:
        """The top module of the library or program that a file is in."""
        for folder in _folders_above(file.path):
            if any(self._named(join(folder, name), file.rules) for name in file.rules.root_files):
                return folder
        return stem_of(file.path, file.rules)

    def _files(self, stem: str, rules: Rules) -> list[int]:
        own = self._named(stem, rules) if rules.shared_by != "folder" else []
        return own or [one for name in rules.index_files for one in self._named(join(stem, name), rules)]

    def _named(self, stem: str, rules: Rules) -> list[int]:
        query = "SELECT id, path, language FROM files WHERE path > ? AND path < ? AND chunk_count"
        return [
            file_id
            for file_id, path, language in self._db.execute(query, (f"{stem}.", f"{stem}/"))
            if _EXTENSION.fullmatch(path, len(stem)) and rules_of(language).family == rules.family
        ]

    def _guesses(self, file: MarkedFile, module: str) -> Iterator[str]:
        module = _SCHEME.sub("", module)
        rules, folder = file.rules, posixpath.dirname(file.path)
        dotted = rules.module_separator != "/" and "/" not in module
        if dotted:
            rest = module.lstrip(".")
            up, path = len(module) - len(rest), rest.replace(rules.module_separator, "/")
            module = "./" + "../" * (up - 1) + path if up else path
        spellings = dict.fromkeys([module, re.sub(r"(?<=\w)\.\w+$", "", module)])
        if module.startswith("."):
            yield from (
                stem_of(join(folder, one) + ".x", rules) if one.strip("./") else join(folder, one)
                for one in spellings
            )
            return
        for path in spellings:
            for name, home in self._packages(rules):
                if f"{path}/".startswith(f"{name}/"):
                    yield from (join(home, source, path[len(name) + 1 :]) for source in _SOURCE_FOLDERS)
            if dotted and not rules.module_words:
                yield from sorted(
                    self._ending_in(path, rules), key=lambda stem: -len(posixpath.commonpath([stem, folder]))
                )
            elif rules.shared_by == "file" and not dotted and ("/" in path or path != module):
                for above in _folders_above(file.path):
                    yield from (
                        join(above, source, _FOLDER_ALIAS.sub("", path)) for source in _SOURCE_FOLDERS
                    )

    def _stems_ending_in(self, path: str, rules: Rules) -> list[str]:
        """Below any folder that may be on the search path, which a package is not."""
        query = "SELECT path FROM files WHERE instr(path, ?)"
        ending = re.compile(rf"(|.*?/){re.escape(path)}(?:/|\.\w+$)")
        tops = {found[1] for (one,) in self._db.execute(query, (path,)) if (found := ending.match(one))}
        packages = {top for top in tops for name in rules.index_files if self._named(top + name, rules)}
        return sorted(top + path for top in tops - packages)

    def _read_packages(self, rules: Rules) -> list[tuple[str, str]]:
        """The project's own packages by the names that imports use, longest first, with their folders."""
        found = []
        if rules.manifest:
            manifest, pattern = rules.manifest[:2]
            query = "SELECT id, path FROM files WHERE substr('/' || path, -length(?1)) = ?1 AND chunk_count"
            for file_id, path in self._db.execute(query, (f"/{manifest}",)).fetchall():
                if name := re.search(pattern, "\n".join(lines_of(self._db, file_id)), re.MULTILINE):
                    spelled = name[1].replace("-", "_") if rules.module_words else name[1]
                    found.append((spelled, posixpath.dirname(path)))
        if not found and self.files("", rules):
            # The project's root is itself a package, whose manifest lies further up.
            (root,) = self._db.execute("SELECT value FROM meta WHERE name = 'root'").fetchone()
            folders = os.fsdecode(root).split(os.sep)
            found.append((next((one for one in reversed(folders) if one not in _SOURCE_FOLDERS), ""), ""))
        return sorted(found, key=lambda package: -len(package[0]))
