"""The model is looked for where the hub's own client puts it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from locator.search import models

ITS_CACHE = "from huggingface_hub.constants import HF_HUB_CACHE; print(HF_HUB_CACHE)"


@pytest.mark.parametrize(
    "variables",
    [
        {"XDG_CACHE_HOME": "~/xdg"},
        {"HF_HOME": "~/hf", "HUGGINGFACE_HUB_CACHE": "$HOME/older"},
        {"HUGGINGFACE_HUB_CACHE": "~/older", "HF_HUB_CACHE": "~/newer"},
    ],
)
def test_the_cache_is_the_clients(home, variables):
    for name in ("HF_HOME", "HF_HUB_CACHE"):
        os.environ.pop(name, None)
    os.environ.update(variables)
    cache = Path(subprocess.check_output([sys.executable, "-c", ITS_CACHE], text=True).strip())
    assert cache.is_relative_to(home) and models.cached_default_model() is None
    folder = (
        cache / f"models--{models.DEFAULT_NAME.replace('/', '--')}" / "snapshots" / models.DEFAULT_REVISION
    )
    for file in (folder / models.TOKENIZER_FILE, folder / models.ONNX_FILE):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    assert models.cached_default_model() == folder
