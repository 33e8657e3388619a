"""Compresses what the index stores of a file. The checksum shows damage, which SQLite would not see."""

import sqlite3

from locator.store.compression import zstd

_OPTIONS: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}


def packed(data: bytes) -> bytes:
    return zstd.compress(data, options=_OPTIONS)


def unpacked(data: bytes) -> bytes:
    try:
        return zstd.decompress(data)
    except (zstd.ZstdError, TypeError) as error:
        raise sqlite3.DatabaseError(f"malformed data in the code index: {error}") from None


def unpacked_lines(text: bytes) -> list[str]:
    return unpacked(text).decode(errors="replace").split("\n")
