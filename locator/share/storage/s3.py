"""A remote in an S3 bucket, through Arrow's client. Credentials come from where AWS's own tools find them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl

from locator.errors import LocatorError
from locator.share.storage.base import MARKER, PARTS, Contents, File, Storage, Unreachable

_URL = re.compile(r"s3://([a-z0-9][a-z0-9._-]*(?:/[^/?@]+)*)/*(?:\?([^@]*))?")
_ITS_REGION = re.compile(r"the bucket is located in '([a-z0-9-]+)'")
_CONNECT_SECONDS = 5
_SILENCE_SECONDS = 60


class Bucket(Storage):
    def __init__(self, url: str) -> None:
        found = _URL.fullmatch(url)
        self._options = dict(parse_qsl(found[2] or "")) if found else {}
        if not found or {".", ".."} & set(found[1].split("/")) or set(self._options) - {"endpoint", "region"}:
            raise LocatorError(
                "An S3 remote is s3://BUCKET/PREFIX, with ?endpoint=URL&region=NAME if needed. Credentials "
                "do not go in it: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
            )
        self._top = found[1]
        self.url = f"s3://{self._top}" + (f"?{found[2]}" if found[2] else "")

    def contents(self) -> Contents:
        with self._explained():
            try:
                return self._listed()
            except OSError as error:
                if "NETWORK_CONNECTION" in str(error) or not (region := self._other_region()):
                    raise
            self._options["region"] = region
            del self._files
            return self._listed()

    def _other_region(self) -> str:
        """AWS_REGION is the user's, and need not be the bucket's. Arrow tells that only for a single key."""
        try:
            self._files.get_file_info(f"{self._top}/{MARKER}")
        except OSError as error:
            return found[1] if (found := _ITS_REGION.search(str(error))) else ""
        return ""

    def _listed(self) -> Contents:
        from pyarrow.fs import FileSelector  # noqa: PLC0415

        top = self._files.get_file_info(FileSelector(self._top, allow_not_found=True))
        parts = FileSelector(f"{self._top}/{PARTS}", allow_not_found=True, recursive=True)
        listed = [*(one for one in top if one.base_name == MARKER), *self._files.get_file_info(parts)]
        sizes = {one.path.removeprefix(f"{self._top}/"): one.size for one in listed if one.is_file}
        return Contents(sizes, any(one.base_name not in (MARKER, PARTS) for one in top))

    def read(self, path: str) -> bytes:
        with self._explained(), self._files.open_input_file(f"{self._top}/{path}") as stream:
            return bytes(stream.read())

    def create(self) -> list[File]:
        return []

    def change(self, add: Iterable[File], remove: Sequence[str]) -> None:
        for path, data in add:
            with self._explained(), self._files.open_output_stream(f"{self._top}/{path}", None) as stream:
                stream.write(data)
        for path in remove:
            with self._explained():
                self._files.delete_file(f"{self._top}/{path}")

    @cached_property
    def _files(self) -> Any:
        from pyarrow import fs  # noqa: PLC0415

        def chosen(option: str, *variables: str) -> str | None:
            return next(filter(None, [self._options.get(option), *map(os.environ.get, variables)]), None)

        endpoint = chosen("endpoint", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")
        region = chosen("region", "AWS_REGION", "AWS_DEFAULT_REGION")
        return fs.S3FileSystem(
            endpoint_override=endpoint,
            region=region or ("us-east-1" if endpoint else fs.resolve_s3_region(self._top.split("/")[0])),
            connect_timeout=_CONNECT_SECONDS,
            request_timeout=_SILENCE_SECONDS,
            allow_delayed_open=True,
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            raise Unreachable(
                f"Cannot use {self.url}: {str(error).rstrip('.')}. Check the network, that the bucket "
                "exists, and AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or AWS_PROFILE."
            ) from None
