from typing import NamedTuple

from locator.settings.field import setting


class EmbeddingSettings(NamedTuple):
    model: str = setting(
        "", "A sentence-transformers model by name, or a model folder. Empty: the default ONNX model."
    )
    device: str = setting("cpu", "Where a sentence-transformers model runs: cpu, cuda, cuda:1, mps or auto.")
    text: str = setting(
        "auto",
        "How the model is given code: as split words, or as it is written. auto asks the model's tokenizer.",
        choices=("auto", "words", "code"),
    )
    max_tokens: int = setting(
        0, "The most tokens of a text that the model reads. 0: its own length.", most=8192
    )
    query_prompt: str = setting("", "Put before each query. Empty: what the model declares.")
    document_prompt: str = setting(
        "", "Put before each text that is searched. Empty: what the model declares."
    )
    background: bool = setting(True, "Whether a query starts a low-priority process for missing vectors.")
    threads: int = setting(0, "The most cores that embedding uses. 0: all, or half in the background.")
