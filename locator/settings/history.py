from typing import NamedTuple

from locator.settings.field import setting


class HistorySettings(NamedTuple):
    adopt_transcripts: bool = setting(
        True, "Store the conversations that Entire checkpoints and git-ai notes hold, once `why` needs them."
    )
    embedded_commits: int = setting(
        500,
        "How many of the newest commit messages get vectors. All are searched by keyword.",
        most=1_000_000,
    )
