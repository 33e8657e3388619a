"""Opens an ONNX model. Optimising its graph would be a third of a one-shot query, so the result is kept."""

import hashlib
import os
import platform
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime
from platformdirs import user_cache_path

# The weights stay in the file, where processes share them. A runtime that lacks an option ignores it.
_MAPPED = ("session.use_memory_mapped_ort_model", "session.use_ort_model_bytes_for_initializers")


def open_model(file: Path, *, keep: bool, once: bool = False) -> Any:
    """An inference session on one thread. `keep` uses the optimised copy in the user's cache, or makes it.

    For `once`, the weights are not rearranged first, which pays off only after several runs.
    """
    onnxruntime.disable_telemetry_events()
    if keep:
        kept = _kept_file(file)
        # ONNX Runtime raises plain Exception: for a missing or damaged copy, or a disk that takes none.
        with suppress(Exception):
            return _open_kept(kept, once)
        with suppress(Exception):
            return _open_and_keep(file, kept)
    return _session(file, _options())


def _kept_file(file: Path) -> Path:
    about, place = file.stat(), hashlib.sha256(os.fsencode(file)).hexdigest()[:16]
    name = f"{about.st_size}-{about.st_mtime_ns}-{onnxruntime.__version__}-{platform.machine()}.ort"
    return user_cache_path("locator", appauthor=False) / "models" / place / name


def _open_kept(kept: Path, once: bool) -> Any:
    options = _options()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    for name in _MAPPED:
        options.add_session_config_entry(name, "1")
    options.add_session_config_entry("session.disable_prepacking", str(int(once)))
    return _session(kept, options)


def _open_and_keep(file: Path, kept: Path) -> Any:
    shutil.rmtree(kept.parent, ignore_errors=True)  # Copies for other versions, and abandoned drafts.
    kept.parent.mkdir(parents=True, exist_ok=True)
    draft, options = kept.with_name(f"{os.urandom(4).hex()}.ort"), _options()
    options.optimized_model_filepath = str(draft)
    try:
        session = _session(file, options)
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(kept)
    finally:
        draft.unlink(missing_ok=True)
    return session


def _options() -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # The level above this one lays weights out for the processor at hand, and a home may be shared.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    return options


def _session(file: Path, options: Any) -> Any:
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
