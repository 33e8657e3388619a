"""Which embedding model is meant, and where its files are. Imports nothing heavy."""

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from locator.errors import ModelUnavailable
from locator.settings.embedding import EmbeddingSettings

DEFAULT_NAME = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER_FILE = "tokenizer.json"
ONNX_FILE = "onnx/model_quantized.onnx"


class Reading(NamedTuple):
    """How a text is given to the model. The settings of the same names say what the values mean."""

    text: str
    max_tokens: int
    prompt: str


PLAIN = Reading("words", 128, "")
"""What suits the default model."""


class Model(NamedTuple):
    name: str
    """As the user knows it: a name on the hub, or a folder."""
    id: str
    """Names its vectors on disk and on remotes. Two models, or two readings, never share one."""
    onnx: bool
    folder: Path | None = None
    device: str = "cpu"
    reading: Reading = PLAIN
    query_prompt: str = ""

    @property
    def is_default(self) -> bool:
        return self.name == DEFAULT_NAME


def chosen_model(settings: EmbeddingSettings) -> Model:
    name = settings.model or DEFAULT_NAME
    # Only an absolute path is a folder: a relative one would let the repository at hand supply the model.
    folder = path if (path := Path(name).expanduser()).is_absolute() else None
    if folder:
        onnx = _is_complete(folder) and not (folder / "modules.json").exists()
        files = sorted(file for file in folder.rglob("*") if file.is_file())
        version = repr([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    else:
        onnx, version = (True, DEFAULT_REVISION) if name == DEFAULT_NAME else (False, "")
    reading = Reading(settings.text, settings.max_tokens, settings.document_prompt)
    if onnx:  # Its files declare nothing.
        text = PLAIN.text if reading.text == "auto" else reading.text
        reading = reading._replace(text=text, max_tokens=reading.max_tokens or PLAIN.max_tokens)
    id = _id(folder.name if folder else name, version + repr(tuple(reading)) * (reading != PLAIN))
    return Model(name, id, onnx, folder, settings.device, reading, settings.query_prompt)


def cached_default_model() -> Path | None:
    """The default model in the hub's cache, found without importing the hub's client."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    home = Path(os.environ.get("HF_HOME") or cache / "huggingface")
    hub = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or home / "hub"
    model = Path(os.path.expandvars(hub)).expanduser() / f"models--{DEFAULT_NAME.replace('/', '--')}"
    folder = model / "snapshots" / DEFAULT_REVISION
    return folder if _is_complete(folder) else None


def download_default_model() -> Path:
    if folder := cached_default_model():
        return folder
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download  # noqa: PLC0415

    try:
        hf_hub_download(DEFAULT_NAME, ONNX_FILE, revision=DEFAULT_REVISION)
        return Path(hf_hub_download(DEFAULT_NAME, TOKENIZER_FILE, revision=DEFAULT_REVISION)).parent
    except Exception as error:  # The hub's client raises its own, its HTTP library's and the system's.
        raise ModelUnavailable(
            f"The model {DEFAULT_NAME} could not be downloaded from huggingface.co ({type(error).__name__}). "
            "Run `locator index` when online, or set embedding.model to a folder that holds it."
        ) from error


def _is_complete(folder: Path) -> bool:
    return (folder / TOKENIZER_FILE).is_file() and (folder / ONNX_FILE).is_file()


def _id(name: str, version: str) -> str:
    digest = hashlib.sha256(f"{name}\0{version}".encode(errors="replace")).hexdigest()[:8]
    return re.sub(r"[^a-z0-9]+", "-", name.rpartition("/")[2].lower())[:40].strip("-") + f"-{digest}"
