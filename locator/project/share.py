"""Backup, sync and the staleness check."""

from locator.project.memory import MemoryApi


class ShareApi(MemoryApi):
    pass
