"""Where the repository's commits, pull requests and issues are on the web."""

import re
from collections.abc import Mapping
from typing import NamedTuple

# No part of the address before the host, or after the path, is ever taken: credentials stand there.
_REMOTE = re.compile(
    r"(?:(?P<scheme>[a-z+]+)://)?(?:[^/]*@)?(?P<host>[a-z0-9-]+(?:\.[a-z0-9-]+)+)"
    r"(?(scheme)(?P<port>:\d+)?/|:/?)(?P<path>[\w.%~/-]+?)(?:\.git)?/?(?:[?#].*)?",
    re.I | re.A,
)
_SAFE_URL = re.compile(r"https?://[\w.:-]+/[\w.%~/-]+", re.A)
_NUMBERED = re.compile(r"([\w./-]*)([#!])(\d+)", re.A)


class Routes(NamedTuple):
    commit: str
    pull: str
    issue: str


_AZURE = Routes("commit/{}", "pullrequest/{}", "")
_DATA_CENTER = Routes("commits/{}", "pull-requests/{}", "")
_BY_HOST = {
    "github": Routes("commit/{}", "pull/{}", "issues/{}"),
    "gitlab": Routes("-/commit/{}", "-/merge_requests/{}", "-/issues/{}"),
    "bitbucket.org": Routes("commits/{}", "pull-requests/{}", "issues/{}"),
    "bitbucket": _DATA_CENTER,
    **dict.fromkeys(("codeberg", "gitea", "forgejo"), Routes("commit/{}", "pulls/{}", "issues/{}")),
}


class Forge:
    """Every address is empty where the remote is not on a forge that its name gives away."""

    def __init__(self, remotes: Mapping[str, str]) -> None:
        # In a fork, the numbers in the messages are those of the project that was forked.
        url = remotes.get("remote.upstream.url") or remotes.get("remote.origin.url", "")
        self._site, self._project, self._routes = _located(url.strip())

    def commit(self, sha: str) -> str:
        return self._address(self._project, self._routes.commit, sha)

    def pull_request(self, reference: str) -> str:
        return self._address(self._project, self._routes.pull, reference[1:])

    def reference(self, text: str) -> str:
        """For "#12", "!12", "owner/name#12" or a URL."""
        if not (match := _NUMBERED.fullmatch(text)):
            return text if _SAFE_URL.fullmatch(text) else ""
        project, mark, number = match.groups()
        if mark == "#" and self._routes is _AZURE and not project:
            return self._address(self._project.partition("/_git/")[0], "_workitems/edit/{}", number)
        route = self._routes.pull if mark == "!" else self._routes.issue
        # A reference names at most two levels, where GitLab's groups may have more.
        is_ours = self._project.endswith(f"/{project}")
        return self._address(self._project if is_ours or not project else project, route, number)

    def _address(self, project: str, route: str, name: str) -> str:
        return f"{self._site}/{project}/{route.format(name)}" if route else ""


def _located(url: str) -> tuple[str, str, Routes]:
    nowhere = Routes("", "", "")
    if not (match := _REMOTE.fullmatch(url)):
        return "", "", nowhere
    host, path = match["host"].lower(), match["path"]
    if path.startswith("v3/") and path.count("/") == 3 and host.endswith(("azure.com", "visualstudio.com")):
        return "https://dev.azure.com", "{1}/{2}/_git/{3}".format(*path.split("/")), _AZURE
    if match["scheme"] in ("http", "https"):
        site = f"{match['scheme']}://{host}{match['port'] or ''}"
    else:  # SSH has hosts of its own, and people give them aliases such as github.com-work.
        site = "https://" + re.sub(r"^(?:alt)?ssh\.|(?<=\.com|\.org)-[\w-]+$", "", host)
    if "/_git/" in path:
        return site, path, _AZURE
    routes = next((routes for word, routes in _BY_HOST.items() if word in host), nowhere)
    if (path.startswith("scm/") and path.count("/") == 2) or (routes is _DATA_CENTER and "/" in path):
        return site, "projects/{}/repos/{}".format(*path.split("/")[-2:]), _DATA_CENTER
    return site, path, routes
