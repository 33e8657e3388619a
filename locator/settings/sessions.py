from typing import NamedTuple

from locator.agent_table import AGENTS
from locator.settings.field import setting


class SessionsSettings(NamedTuple):
    discover: bool = setting(
        True,
        "Whether agents' transcripts of this project are found and read. `sessions import` always works.",
    )
    skip_agents: tuple[str, ...] = setting(
        (),
        "Agents whose transcripts are not looked for.",
        repository=True,
        choices=tuple(AGENTS),
    )
    reranker: str = setting(
        "",
        "A cross-encoder that reranks `recall`, by name or folder, such as "
        "cross-encoder/ms-marco-MiniLM-L6-v2. It needs the extra `models`. Empty: none.",
    )
