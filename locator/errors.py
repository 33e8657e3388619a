"""Errors whose message is meant for the user: each names the cause and the fix."""


class LocatorError(Exception):
    """A request that cannot be met. Front ends show the message as it is."""


class Ambiguous(LocatorError):
    """A name that fits several things. `choices` has, by a name for each that fits only it, what that is."""

    def __init__(self, message: str, choices: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.choices = choices or {}


class ModelUnavailable(LocatorError):
    """The model is not on this machine and cannot be fetched. Keyword search still works."""
