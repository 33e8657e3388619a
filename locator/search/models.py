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


class Model(NamedTuple):
    name: str
    """As the user knows it: a name on the hub, or a folder."""
    id: str
    """Names its vectors on disk. Two models never share one."""
    onnx: bool
    folder: Path | None = None
    device: str = "cpu"

    @property
    def is_default(self) -> bool:
        return self.name == DEFAULT_NAME


def chosen_model(settings: EmbeddingSettings) -> Model:
    name = settings.model or DEFAULT_NAME
    if name == DEFAULT_NAME:
        return Model(name, _id(name, DEFAULT_REVISION), onnx=True)
    # Only an absolute path is a folder: a relative one would let the repository at hand supply the model.
    folder = Path(name).expanduser()
    if not folder.is_absolute():
        return Model(name, _id(name, ""), onnx=False, device=settings.device)
    onnx = _is_complete(folder) and not (folder / "modules.json").exists()
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    contents = repr([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    return Model(name, _id(folder.name, contents), onnx, folder, settings.device)


def cached_default_model() -> Path | None:
    """The default model in the hub's cache, found without importing the hub's client."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    hub = os.environ.get("HF_HUB_CACHE") or Path(os.environ.get("HF_HOME") or cache / "huggingface") / "hub"
    folder = Path(hub).expanduser() / f"models--{DEFAULT_NAME.replace('/', '--')}" / "snapshots"
    return folder / DEFAULT_REVISION if _is_complete(folder / DEFAULT_REVISION) else None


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
