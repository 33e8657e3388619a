from dataclasses import dataclass


@dataclass(frozen=True)
class LspSettings:
    pass
