"""What did we decide?"""

from locator.project.history import HistoryApi


class MemoryApi(HistoryApi):
    pass
