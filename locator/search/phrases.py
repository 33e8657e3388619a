"""Finds where one text quotes another, whatever the case, spacing and punctuation."""

import re
from collections.abc import Iterable

_FEWEST = 4
"""Words of a whole sentence. Fewer are said again by chance."""
_RUN = 8
"""Words from within a longer sentence."""
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_SENTENCE_END = re.compile(r"[.!?:]\s|[。！？\n]")

Phrase = tuple[str, ...]


class Phrases:
    def __init__(self, texts: Iterable[str]) -> None:
        self._phrases: set[Phrase] = set()
        wholes = []
        for text in texts:
            wholes.append(" ".join(_words(text)))
            for words in map(_words, _SENTENCE_END.split(text)):
                if len(words) >= _FEWEST:
                    self._phrases.update(words[at : at + _RUN] for at in range(max(1, len(words) - _RUN + 1)))
        self._starts = {phrase[:_FEWEST] for phrase in self._phrases}
        self._whole = " " + " \n ".join(wholes) + " "

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def quoted_in(self, text: str) -> set[Phrase]:
        words = _words(text)
        starts = [at for at in range(len(words)) if words[at : at + _FEWEST] in self._starts]
        return {words[at : at + size] for at in starts for size in range(_FEWEST, _RUN + 1)} & self._phrases

    def contain(self, text: str) -> bool:
        """Whether all of it stands in one of the texts."""
        words = _words(text)
        return len(words) >= _FEWEST and f" {' '.join(words)} " in self._whole


def _words(text: str) -> Phrase:
    return tuple(_WORD.findall(text.casefold()))
