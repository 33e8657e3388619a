from dataclasses import dataclass

from locator.settings.field import setting


@dataclass(frozen=True)
class CodeSettings:
    max_file_bytes: int = setting(2_000_000, "Larger files are skipped.", repository=True, most=50_000_000)
