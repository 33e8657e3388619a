"""The pull request that a forge recorded in the message of a merge, or of a squashed commit."""

import re

from locator.history.commits import messages
from locator.history.results import PullRequest

# Where a form has no title, that is the first line of the body.
_SUBJECTS = [
    re.compile(form)
    for form in (
        r"Merge pull request '(?P<title>.*)' \((?P<number>#\d+)\) from ",  # Gitea, Forgejo
        r"Merge pull request (?P<number>#\d+) (?:from|in) ",  # GitHub, Bitbucket Data Center
        r"Pull request (?P<number>#\d+): (?P<title>.*)",  # Bitbucket Data Center
        r"Merged in \S+ \(pull request (?P<number>#\d+)\)",  # Bitbucket Cloud
        r"Merged PR (?P<azure>\d+): (?P<title>.*)",
        r"Merge pull request (?P<azure>\d+) from ",
        r"(?:Auto|Rollup) merge of (?P<number>#\d+) ",  # bors
        r"Merge (?:PR )?(?P<number>#\d+)\b:? ?(?P<title>.*)",
        r"(?P<title>.*\S) \((?P<number>[#!]\d+)\)$",  # Squashed, or merged under its own title
    )
]
_GITLAB = re.compile(r"^See merge request:? (?:[\w./-]*!|https?://\S+/merge_requests/)(\d+)\s*$", re.M)
_FORGE_WORDS = re.compile(
    r"^(?:Merge in \S+ from \S+ to \S+|Related work items:.*|\* commit '\w+':(?:\n .*)*)$|<!--(?s:.*?)-->",
    re.M,
)
_MAX_BODY = 2000


def pull_request(sha: str, message: str) -> PullRequest | None:
    """`message` is redacted already."""
    subject = message.partition("\n")[0].strip()
    if gitlab := _GITLAB.search(message):
        reference, title = f"!{gitlab[1]}", "" if subject.startswith("Merge branch ") else subject
    elif match := next(filter(None, (form.match(subject) for form in _SUBJECTS)), None):
        parts = match.groupdict()
        reference, title = parts.get("number") or f"!{parts['azure']}", parts.get("title", "")
    else:
        return None
    body = messages.body(_FORGE_WORDS.sub("", _GITLAB.sub("", message)))
    if not title:
        title, _, body = body.partition("\n")
    return PullRequest(reference, title.strip(), body.strip()[:_MAX_BODY], sha)
