from dataclasses import dataclass

from locator.settings.field import setting


@dataclass(frozen=True)
class HistorySettings:
    adopt_transcripts: bool = setting(
        True, "Store the conversations that Entire checkpoints and git-ai notes hold, once `why` needs them."
    )
    embedded_commits: int = setting(
        500,
        "How many of the newest commit messages get vectors. All are searched by keyword.",
        most=1_000_000,
    )
