"""The public API. Each module here adds one part's methods to the part below it."""

from locator.project.share import ShareApi


class Project(ShareApi):
    """A repository, or a folder without git, with all that locator knows about it.

    `Project(path)` takes any folder inside it and needs no set-up: each query first picks up what has
    changed. One instance may be used from several threads. Failures raise `LocatorError`.
    """
