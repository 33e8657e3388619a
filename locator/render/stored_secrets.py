"""Where the store holds secrets, without the secrets."""

from collections.abc import Sequence

from locator.privacy.redact import REDACTED
from locator.render.plain import inert
from locator.render.sessions import ID_LENGTH
from locator.share.stored_secrets import StoredSecret
from locator.text import counted


def stored_secret_lines(found: Sequence[StoredSecret]) -> list[str]:
    if not found:
        return ["No secret was found in the stored conversations and memories."]
    lines = [
        f"{counted(len(found), 'likely secret')}, each where it was first found (`locator get ID` shows it):"
    ]
    for one in found:
        kind = one.kind if one.scope == "project" else f"{one.scope} {one.kind}"
        lines.append(inert(f"  {kind} {one.id[:ID_LENGTH]}  {one.after}{REDACTED}"))
    return lines
