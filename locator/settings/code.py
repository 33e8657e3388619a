from typing import NamedTuple

from locator.settings.field import setting


class CodeSettings(NamedTuple):
    max_file_bytes: int = setting(2_000_000, "Larger files are skipped.", repository=True, most=50_000_000)
