"""A file of a project, as the editor has it now. Its methods block, so call them inside `run`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from lsprotocol import types as lsp

from locator import LocatorError
from locator.code.chunking import language_named, language_of
from locator.privacy.deny import DenyList
from locator.text import read_text, storable
from locator_lsp.folders import Folder, Lane
from locator_lsp.positions import Text, covered_lines

if TYPE_CHECKING:
    from locator.code.chunking import Symbol
    from locator.history.results import Block, Why
    from locator.memory.results import Anchored

T = TypeVar("T")


@dataclass(frozen=True)
class Document:
    folder: Folder
    path: str
    uri: str
    buffer: str | None
    """None when the editor does not have the file open."""
    encoding: str

    @cached_property
    def saved(self) -> Text:
        try:
            return Text(read_text(self.folder.root / self.path), self.encoding)
        except LocatorError:
            return Text("", self.encoding)

    @cached_property
    def text(self) -> Text:
        return self.saved if self.buffer is None else Text(storable(self.buffer), self.encoding)

    @cached_property
    def symbols(self) -> "list[Symbol]":
        return self._symbols_in(self.text)

    def is_among(self, languages: tuple[str, ...]) -> bool:
        return "*" in languages or language_of(self.path) in map(language_named, languages)

    def line_now(self, saved_line: int) -> int:
        return self._follow(saved_line, self.saved, self.text)

    def line_saved(self, line: int) -> int:
        return self._follow(line, self.text, self.saved)

    async def run(self, lane: Lane, work: "Callable[[Document], T]") -> T:
        def checked() -> T:
            self._check()
            return work(self)

        return await self.folder.run(lane, checked)

    def _check(self) -> None:
        """An editor sends the text of any file, even one that locator must not read."""
        settings = self.folder.project.workspace.settings
        if DenyList(settings.privacy).denies(self.path):
            raise LocatorError(f"{self.path} is on the deny list, so it is never read. See privacy.allow.")
        if len(self.text.source) > settings.code.max_file_bytes:
            raise LocatorError(f"{self.path} is larger than code.max_file_bytes.")

    def defined_at(self, position: lsp.Position) -> "Symbol | None":
        """Of the symbols named on that line, the last whose name starts at or before the cursor."""
        named = sorted(
            (s for s in self.symbols if s.name_line == position.line + 1), key=lambda s: s.name_column
        )
        column = self.text.column(position)
        return next((s for s in reversed(named) if s.name_column <= column), named[0] if named else None)

    def meant_by(self, selection: lsp.Range) -> tuple[int, int]:
        """The lines that a person means: a whole symbol from its definition's line, else those selected."""
        first, last = covered_lines(selection)
        symbol = self.defined_at(selection.start)
        if symbol and first == last:
            return symbol.start_line, symbol.end_line
        return first, max(first, min(last, len(self.text.lines)))

    def name_range(self, symbol: "Symbol") -> lsp.Range:
        return self.text.word(symbol.name_line, symbol.name_column, len(symbol.name))

    def why(self, first: int, last: int, question: str = "") -> "Why":
        target, source = f"{self.path}:{first}-{last}", self.text.source
        return self.folder.kept(
            ("why", target, question, source), lambda: self.folder.project.why(target, question, text=source)
        )

    def provenance(self) -> "list[Block]":
        return self.folder.project.provenance(self.path, text=self.text.source)

    def anchored(self) -> "list[Anchored]":
        source = self.text.source
        return self.folder.kept(
            ("anchored", self.path, source), lambda: self.folder.project.anchored(self.path, text=source)
        )

    def heading(self, first: int, last: int) -> lsp.Range:
        """Where to mark these lines: at the name of the symbol that they are, or else on their first line."""
        for symbol in self.symbols:
            if symbol.start_line <= first <= symbol.name_line <= last:
                return self.name_range(symbol)
        return self.text.span(first, first)

    def _symbols_in(self, text: Text) -> "list[Symbol]":
        project, source = self.folder.project, text.source
        return self.folder.kept(
            ("symbols", self.path, source), lambda: project.symbols(self.path, text=source)
        )

    def _follow(self, line: int, old: Text, new: Text) -> int:
        """By a diff. That loses a function which was cut and pasted, so its name has the last word."""
        if old.source == new.source:
            return line
        guess = new.line_from(old, line)
        around = [s for s in self._symbols_in(old) if s.start_line <= line <= s.end_line]
        was = min(around, key=lambda symbol: symbol.end_line - symbol.start_line, default=None)
        same = [s for s in self._symbols_in(new) if was and s.breadcrumb == was.breadcrumb]
        if was is None or not same:
            return guess
        now = min(same, key=lambda symbol: abs(symbol.name_line - guess))
        if line != was.name_line and now.start_line <= guess <= now.end_line:
            return guess
        return max(now.start_line, min(now.name_line + line - was.name_line, now.end_line))
