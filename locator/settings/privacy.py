from typing import NamedTuple

from locator.settings.field import setting


class PrivacySettings(NamedTuple):
    deny: tuple[str, ...] = setting(
        (), "More paths that are never read, as gitignore patterns.", repository=True
    )
    allow: tuple[str, ...] = setting((), "Paths to read although the built-in deny list names them.")
