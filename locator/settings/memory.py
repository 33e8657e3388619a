from dataclasses import dataclass

from locator.settings.field import setting


@dataclass(frozen=True)
class MemorySettings:
    fact_days: int = setting(
        90,
        "Days after which a fact that nobody has verified is stale. 0: never.",
        repository=True,
        most=36_500,
    )
