"""Where is the code, why is it there, and what did we decide? Start with `Project`."""

from locator.errors import LocatorError

# Not taken from `typing`, whose import a hook cannot spare.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from locator.project import Project

__version__ = "0.1.0"
__all__ = ["LocatorError", "Project"]


def __getattr__(name: str) -> object:
    if name == "Project":
        from locator.project import Project  # noqa: PLC0415

        return Project
    raise AttributeError(f"module 'locator' has no attribute {name!r}")
