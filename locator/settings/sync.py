from typing import NamedTuple

from locator.settings.field import setting


class SyncSettings(NamedTuple):
    source: str = setting(
        "",
        "A folder inside the repository that holds shared memory. `check` and `sync` read it; this "
        "setting never makes them write to it.",
        repository=True,
    )
