"""Errors whose message is meant for the user: each names the cause and the fix."""


class LocatorError(Exception):
    """A request that cannot be met. Front ends show the message as it is."""


class ModelUnavailable(LocatorError):
    """The model is not on this machine and cannot be fetched. Keyword search still works."""
