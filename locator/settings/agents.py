from dataclasses import dataclass


@dataclass(frozen=True)
class AgentsSettings:
    pass
