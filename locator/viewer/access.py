"""Who may come in, and what they may do."""

import hmac
import ipaddress
import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from locator.errors import LocatorError
from locator.viewer.tokens import Tokens

PAGES = "/v/"


@dataclass(frozen=True)
class Visitor:
    person: str = ""
    """Empty for the user of this machine."""
    may_write: bool = False
    """As an agent does: through the review gate."""
    may_review: bool = False
    """Accept, edit, reject and forget."""


class Access:
    """What `locator view` and `locator serve` have in common."""

    refusal = ""
    asks_for_token = False

    def __init__(self) -> None:
        # Browsers send a cookie to every port of a host, but only below its path. So the pages live
        # below a path that no other local site can guess.
        self.base = PAGES + secrets.token_urlsafe(12)

    def visitor(self, credential: str) -> Visitor | None:
        raise NotImplementedError

    def redeem(self, token: str) -> str | None:
        """The cookie to give a browser that signs in with this token."""
        return token if self.visitor(token) else None

    def allows_host(self, name: str) -> bool:
        return is_loopback(name)


class LaunchAccess(Access):
    """One person, who holds the link that this launch printed."""

    refusal = "Open the link that `locator view` printed. Each launch has a new one."

    def __init__(self) -> None:
        super().__init__()
        self._token = secrets.token_urlsafe(24)
        self._tickets: set[str] = set()

    def link(self, page: str = "/", *, once: bool = False) -> str:
        """With `once` it works one time: a browser's command line can be read by other users."""
        token = secrets.token_urlsafe(24) if once else self._token
        if once:
            self._tickets.add(token)
        return "/?" + urlencode({"token": token} | ({"next": page} if page != "/" else {}), safe="/")

    def visitor(self, credential: str) -> Visitor | None:
        known = hmac.compare_digest(credential.encode(errors="replace"), self._token.encode())
        return Visitor(may_write=True, may_review=True) if known else None

    def redeem(self, token: str) -> str | None:
        if token in self._tickets:
            self._tickets.discard(token)
            return self._token
        return super().redeem(token)


class TeamAccess(Access):
    """People with tokens. No token reviews, since agents hold them too."""

    refusal = "This needs a valid token. On the server, `locator serve token add NAME` makes one."
    asks_for_token = True

    def __init__(self, tokens: Tokens, host: str, names: Sequence[str] = ()) -> None:
        super().__init__()
        self._tokens = tokens
        self._exposed = not is_loopback(host)
        self._names = {name.lower() for name in names}
        self.needs_token = bool(tokens.all())
        if bad := [name for name in names if "/" in name or name.count(":") == 1 or "*" in name]:
            raise LocatorError(f"--allow-host takes a bare name such as memory.example.com, not {bad[0]!r}.")
        if (self._exposed or names) and not self.needs_token:
            where = host if self._exposed else names[0]
            raise LocatorError(
                f"Other machines could reach the server at {where or 'every address'}, so it needs tokens. "
                "Add one with `locator serve token add NAME`."
            )
        if self._exposed:
            self._names |= {host.lower(), socket.gethostname().lower()}

    def visitor(self, credential: str) -> Visitor | None:
        if token := self._tokens.find(credential):
            self.needs_token = True
            return Visitor(token.person, may_write=token.access == "write")
        # Never back to False: revoking the last token must not open the door.
        self.needs_token = self.needs_token or bool(self._tokens.all())
        return None if self.needs_token else Visitor(may_write=True)

    def allows_host(self, name: str) -> bool:
        # DNS rebinding needs a name, so any bare address is safe.
        return is_loopback(name) or name in self._names or (self._exposed and _address(name) is not None)


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
