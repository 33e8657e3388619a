from typing import NamedTuple

from locator.settings.field import setting


class AgentsSettings(NamedTuple):
    answer_tokens: int = setting(2000, "The size of one page of an MCP answer.", most=50_000)
    answer_timeout: float = setting(
        10.0, "Seconds that an MCP search waits for indexing, before it tells the agent to ask again."
    )
    start_tokens: int = setting(
        1000, "The most project memory that a session gets at its start. 0: none.", most=20_000
    )
    prompt_tokens: int = setting(
        0, "The most project memory that is picked for each prompt. 0: none.", most=20_000
    )
    anchors: bool = setting(
        True, "Whether an agent is shown what is anchored to code that it reads or edits."
    )
    hook_timeout: float = setting(1.0, "Seconds after which a hook that adds context gives up and adds none.")
