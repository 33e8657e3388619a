"""Keeps one comment on a pull request up to date, from inside GitHub Actions."""

import json
import os
import time
from collections.abc import Iterator
from email.message import Message
from http.client import HTTPException
from itertools import count
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from locator.errors import LocatorError
from locator.render.plain import clip
from locator.values import parse_object

MARKER = "<!-- locator check -->\n"
_PAGE = 100
_SILENCE_SECONDS = 30
_LONGEST_WAIT = 60
_ATTEMPTS = 3


class _Refused(Exception):
    """With the reason."""


def publish(markdown: str, *, is_news: bool) -> str:
    """Says where it went: to the comment, or else to the job summary. Only news begins a comment."""
    try:
        event = parse_object(Path(_variable("GITHUB_EVENT_PATH")).read_bytes())
        if number := event.get("pull_request", {}).get("number"):
            return _comment(int(number), MARKER + markdown, is_news)
        cause = "This run is not for a pull request."
    except _Refused as refusal:
        cause = f"No comment was written. {refusal}"
    with open(_variable("GITHUB_STEP_SUMMARY"), "a", encoding="utf-8", errors="replace") as summary:
        summary.write(markdown + "\n")
    return f"{cause} The report is in the job summary."


def _comment(number: int, body: str, is_news: bool) -> str:
    issues = f"{_variable('GITHUB_API_URL')}/repos/{_variable('GITHUB_REPOSITORY')}/issues"
    comments = f"{issues}/{number}/comments"
    marked = [one for one in _listed(comments) if (one.get("body") or "").startswith(MARKER.strip())]
    # Anyone can write the marker. REST does not tell an app's token whose it is.
    author = _login() if marked else ""
    own = next((one for one in marked if (one.get("user") or {}).get("login") == author), None)
    if not own and not is_news:
        return "There is nothing to comment on."
    if not own:
        _call("POST", comments, {"body": body})
    elif own["body"] != body:
        _call("PATCH", f"{issues}/comments/{own['id']}", {"body": body})
    return "The comment is up to date."


def _login() -> str:
    answer, _ = _call("POST", _variable("GITHUB_GRAPHQL_URL"), {"query": "{ viewer { login } }"})
    if not (viewer := (answer.get("data") or {}).get("viewer")):
        raise _Refused(f"GitHub did not say whose the token is: {clip(str(answer.get('errors')), 200)}.")
    return str(viewer["login"])


def _listed(url: str) -> Iterator[dict[str, Any]]:
    for page in count(1):
        found, headers = _call("GET", f"{url}?per_page={_PAGE}&page={page}")
        yield from found
        if 'rel="next"' not in headers.get("Link", ""):
            return


def _call(method: str, url: str, body: object = None, attempt: int = 1) -> tuple[Any, Message]:
    if not (token := os.environ.get("GITHUB_TOKEN")):
        raise _Refused("GITHUB_TOKEN is not set.")
    headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    request = Request(url, data, headers | {"User-Agent": "locator"}, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {token}")
    try:
        with urlopen(request, timeout=_SILENCE_SECONDS) as response:
            return json.load(response), response.headers
    except HTTPError as error:
        with error:
            reason = clip(str(parse_object(error.read()).get("message") or error.reason), 200).rstrip(".")
        wait = _wait(error, reason)
        if wait is None or wait > _LONGEST_WAIT or attempt == _ATTEMPTS:
            needs = " A fork's token is read-only, and any other needs `pull-requests: write`."
            is_denied = wait is None and error.code in (403, 404)
            raise _Refused(f"GitHub answered {error.code}: {reason}.{needs * is_denied}") from None
    except (OSError, HTTPException, ValueError) as error:
        # Not tried again, since the comment may have been made.
        raise _Refused(f"GitHub could not be reached: {clip(str(error), 200)}.") from None
    time.sleep(wait)
    return _call(method, url, body, attempt + 1)


def _wait(error: HTTPError, reason: str) -> float | None:
    """The seconds that a rate limit asks for."""
    if error.code not in (403, 429):
        return None
    if (seconds := error.headers.get("Retry-After", "")).isdecimal():
        return int(seconds)
    reset = error.headers.get("X-RateLimit-Reset", "")
    if error.headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 0) + 1
    return _LONGEST_WAIT if error.code == 429 or "rate limit" in reason.lower() else None


def _variable(name: str) -> str:
    if value := os.environ.get(name):
        return value
    raise LocatorError(
        f"--comment is for GitHub Actions, which sets {name}. Elsewhere, use --format markdown."
    )
