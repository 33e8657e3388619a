"""Where is the code that does X?"""

from locator.project.base import ProjectBase


class CodeApi(ProjectBase):
    pass
