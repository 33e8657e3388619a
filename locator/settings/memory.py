from typing import NamedTuple

from locator.settings.field import setting


class MemorySettings(NamedTuple):
    fact_days: int = setting(
        90,
        "Days after which a fact that nobody has verified is stale. 0: never.",
        repository=True,
        most=36_500,
    )
