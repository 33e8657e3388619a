"""What was said in conversations with agents?"""

from locator.project.code import CodeApi


class SessionsApi(CodeApi):
    pass
