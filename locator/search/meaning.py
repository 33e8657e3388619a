"""A query's closeness in meaning to the texts of a corpus."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from locator.search.corpus import Code
from locator.search.models import Model
from locator.search.vectors import VectorStore

if TYPE_CHECKING:
    from locator.search.ann import AnnSearch
    from locator.search.embedders import Vectors
    from locator.search.flat import FlatVectors

# The default model's similarities between a query and a project's code.
_USUAL_MEAN, _USUAL_DEVIATION = 0.08, 0.09
_CROWDED_MEAN = 0.4
_ENOUGH_FOR_A_SPREAD = 30


class Meaning(NamedTuple):
    vectors: FlatVectors
    query: Vectors
    ann: AnnSearch | None = None
    in_use: int = 0
    """How many of the vectors belong to texts that are there, if that is known."""
    picked: bool = False
    """Whether the model is of another kind than the default."""

    @classmethod
    def of(cls, query: str, store: VectorStore, *, resident: bool = False) -> Meaning | None:
        """None while the corpus has no vectors. Raises `ModelUnavailable`.

        `resident` is for a process that will answer many queries.
        """
        vectors = store.open()
        if vectors is None:
            return None
        from locator.search.ann import searcher  # noqa: PLC0415

        embedded = _embedded(store.model, query)
        ann = searcher(store.corpus.folder, store.model.id) if resident else None
        if len(embedded) != vectors.width:
            return None
        return cls(vectors, embedded, ann, store.last_count(), not store.model.onnx)

    def nearest(self, count: int, among: Iterable[int] | None = None) -> dict[int, float]:
        """Keys with their cosine similarity, best first. Some may belong to texts that have gone."""
        if among is None and self.in_use:
            count *= max(1, round(len(self.vectors) / self.in_use))  # Those of other branches take places.
        if among is None and self.ann:
            among = self.ann.nearest(self.query, count, len(self.vectors))
        return self.vectors.nearest(self.query, count, among)

    def similarities(self, keys: Iterable[int]) -> dict[int, float]:
        """For each of `keys` that has a vector."""
        return self.vectors.similarities(self.query, keys)

    def on_usual_scale(self, keys: Iterable[int]) -> dict[int, float]:
        """As `similarities`, for weights that were fitted with the default model.

        Many models put all texts between 0.7 and 0.9, where those weights would hardly tell them apart.
        """
        found = self.similarities(keys)
        if not self.picked or len(self.vectors) < _ENOUGH_FOR_A_SPREAD:
            return found
        mean, deviation = self.vectors.spread(self.query)
        if mean < _CROWDED_MEAN or not deviation:
            return found
        return {key: _USUAL_MEAN + (one - mean) / deviation * _USUAL_DEVIATION for key, one in found.items()}


@lru_cache(maxsize=16, typed=True)
def _embedded(model: Model, query: str) -> Vectors:
    from locator.search.embedders import load_embedder  # noqa: PLC0415

    embedder = load_embedder(model)
    # Code that asks for its like is one more document, and takes no query's prompt.
    return embedder.embed([query])[0] if isinstance(query, Code) else embedder.embed_query(query)
