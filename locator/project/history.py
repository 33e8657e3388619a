"""Why is this code here?"""

from locator.project.sessions import SessionsApi


class HistoryApi(SessionsApi):
    pass
