"""A remote in a Hugging Face dataset. A push is one commit."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from locator.errors import LocatorError
from locator.share.storage.base import MARKER, PARTS, Contents, File, Storage, Unreachable

_URL = re.compile(r"hf://(?:datasets/)?((?!datasets/)\w[\w.-]*/\w[\w.-]*)/?", re.ASCII)
_CARD_FILE = "README.md"
_CARD = """\
---
pretty_name: Project memory
tags:
- locator
- agent-memory
viewer: false
---

# Project memory

Decisions, lessons and conversations with coding agents for one repository, written by `locator sync`.

In a clone of that repository:

```sh
locator sync {url}
locator recall "why did we choose this" --remote {url}
```

The first command merges it into your own memory. The second only queries it.

Each machine writes to its own folder under `parts/`: records as JSON Lines, their vectors as Lance
datasets, and manifests with checksums. Do not edit these files. `locator forget` removes a record from
the current files, but this dataset's earlier commits keep it until its history is squashed.
"""
_REASON_SIZE = 600
_ADVICE = {
    401: "Log in with `hf auth login`, or set HF_TOKEN.",
    403: "To push, the token needs write access to this dataset, and its owner free storage.",
    429: "That is the Hub's rate limit. Nothing is lost: a later sync sends what is waiting.",
}


class Dataset(Storage):
    pushes_an_hour = 128

    def __init__(self, url: str) -> None:
        if not (found := _URL.fullmatch(url)):
            raise LocatorError("A Hugging Face remote is hf://datasets/OWNER/NAME.")
        self._name = found[1]
        self.url = f"hf://datasets/{self._name}"
        self._about: Any = None
        self._has_card = False

    def contents(self) -> Contents:
        api = self._api
        from huggingface_hub.errors import RepositoryNotFoundError  # noqa: PLC0415

        with self._explained():
            try:
                self._about = api.dataset_info(self._name, expand=["sha", "private"])
            except RepositoryNotFoundError:
                return Contents({}, False)
            tree = api.list_repo_tree(
                self._name, repo_type="dataset", recursive=True, revision=self._about.sha
            )
            sizes = {one.path: one.size for one in tree if hasattr(one, "size")}
        self._has_card = _CARD_FILE in sizes
        ours = {path: size for path, size in sizes.items() if path.split("/")[0] in (MARKER, PARTS)}
        return Contents(ours, any(p not in ours and p != _CARD_FILE and p[0] != "." for p in sizes))

    def read(self, path: str) -> bytes:
        # Not into the hub's own cache, which would keep what is later forgotten.
        with self._explained(), tempfile.TemporaryDirectory() as cache:
            revision = self._about.sha if self._about else None
            file = self._api.hf_hub_download(
                self._name, path, repo_type="dataset", revision=revision, cache_dir=cache
            )
            return Path(file).read_bytes()

    def create(self) -> list[File]:
        with self._explained():
            self._api.create_repo(self._name, repo_type="dataset", private=True, exist_ok=True)
        return [] if self._has_card else [(_CARD_FILE, _CARD.format(url=self.url).encode())]

    def change(self, add: Iterable[File], remove: Sequence[str]) -> None:
        api = self._api
        from huggingface_hub import CommitOperationAdd, CommitOperationDelete  # noqa: PLC0415

        operations = [CommitOperationAdd(path, data) for path, data in add]
        operations += [CommitOperationDelete(path) for path in remove]
        with self._explained():
            api.create_commit(self._name, operations, commit_message="Sync memory", repo_type="dataset")

    def is_public(self) -> bool:
        return self._about is not None and self._about.private is False

    @cached_property
    def _api(self) -> Any:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        # Plain LFS. Xet gains nothing on files that never change, and keeps a cache that `forget` would miss.
        os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
        from huggingface_hub import HfApi  # noqa: PLC0415

        return HfApi()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The hub's client raises its own, its HTTP library's and the system's.
            raise Unreachable(f"Cannot use {self.url}: {_cause(error)}") from None


def _cause(error: BaseException) -> str:
    """With the Hub's own reason, which its client may have wrapped, as it does for a large file."""
    if (response := getattr(error, "response", None)) is not None:
        reason = getattr(error, "server_message", "") or response.reason_phrase
        advice = _ADVICE.get(response.status_code, "Nothing is lost here. Sync again once that is mended.")
        return f"the Hub answered {response.status_code}: {_sentence(reason)} {advice}"
    if error.__cause__:
        return _cause(error.__cause__)
    return f"{_sentence(str(error) or type(error).__name__)} Check the network."


def _sentence(text: str) -> str:
    return " ".join(text.split())[:_REASON_SIZE].rstrip(".") + "."
