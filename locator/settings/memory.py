from dataclasses import dataclass


@dataclass(frozen=True)
class MemorySettings:
    pass
