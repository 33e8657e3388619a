from dataclasses import dataclass


@dataclass(frozen=True)
class SessionsSettings:
    pass
