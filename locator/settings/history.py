from dataclasses import dataclass


@dataclass(frozen=True)
class HistorySettings:
    pass
