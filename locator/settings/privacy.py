from dataclasses import dataclass

from locator.settings.field import setting


@dataclass(frozen=True)
class PrivacySettings:
    deny: tuple[str, ...] = setting(
        (), "More paths that are never read, as gitignore patterns.", repository=True
    )
    allow: tuple[str, ...] = setting((), "Paths to read although the built-in deny list names them.")
