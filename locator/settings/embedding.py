from typing import NamedTuple

from locator.settings.field import setting


class EmbeddingSettings(NamedTuple):
    model: str = setting(
        "", "A sentence-transformers model by name, or a model folder. Empty: the default ONNX model."
    )
    device: str = setting("cpu", "Where a sentence-transformers model runs: cpu, cuda, cuda:1, mps or auto.")
    background: bool = setting(True, "Whether a query starts a low-priority process for missing vectors.")
    threads: int = setting(0, "The most cores that embedding uses. 0: all, or half in the background.")
