"""Candidates that have no vector yet: which to embed first, and how close to take them to be meanwhile."""

from collections.abc import Callable, Sequence

from locator.code.ranking.matches import Candidate

_ENOUGH_VECTORS = 10


def guess_meanings(candidates: Sequence[Candidate]) -> None:
    """Fills in the meaning of chunks and files that have none, if enough have one to go by."""
    known = [(one.words, one.meaning) for one in candidates if one.meaning is not None]
    if len(known) < _ENOUGH_VECTORS:
        return
    files = list(dict.fromkeys(one.file for one in candidates))
    known_files = [(file.words, file.meaning) for file in files if file.meaning is not None]
    if len(known) < len(candidates) or len(known_files) < len(files):
        # Those without a word of the query are here because they are close, so they are no fair sample.
        for_chunk = _trend([pair for pair in known if pair[0]] or known)
        for_file = _trend(known_files or [(0, meaning) for _, meaning in known])
        for one in candidates:
            if one.meaning is None:
                one.meaning = for_chunk(one.words)
            if one.file.meaning is None:
                one.file.meaning = for_file(one.file.words)


def _trend(known: list[tuple[float, float]]) -> Callable[[float], float]:
    """Meaning as a line over the score for words, one standard deviation up.

    The first places go to those that lie above the line, so a guess on the line would seldom reach them.
    """
    import numpy as np  # noqa: PLC0415

    scores, meanings = np.array(known).T
    spread = scores.var()
    slope = max(0.0, float(np.cov(scores, meanings, bias=True)[0, 1] / spread)) if spread > 1e-12 else 0.0
    rest = meanings - slope * scores
    base = float(rest.mean() + rest.std())
    return lambda words: base + slope * words


def lacking_vectors(candidates: Sequence[Candidate]) -> list[int]:
    """The keys that these chunks and their files lack vectors for, the likeliest answers first."""
    keys = (
        key
        for one in sorted(candidates, key=lambda one: -one.words)
        for key, meaning in ((one.file.key, one.file.meaning), (one.body_key, one.meaning))
        if meaning is None
    )
    return list(dict.fromkeys(keys))
