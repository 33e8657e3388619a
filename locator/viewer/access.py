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
_MOST_SIGN_INS = 10_000


@dataclass(frozen=True)
class Visitor:
    person: str = ""
    """Whose token it is. Empty on a server that has none, which anyone on the machine may use."""
    may_write: bool = False
    """As an agent does: through the review gate."""
    may_review: bool = False
    """Accept, edit, reject and forget."""
    agent: str = ""
    """The agent whose shell started the viewer, and as whose all that is done there is logged."""


class Access:
    """What `locator view` and `locator serve` have in common."""

    refusal = ""
    asks_for_token = False

    def __init__(self) -> None:
        # Browsers send a cookie to every port of a host, but only below its path. So the pages live
        # below a path that no other local site can guess.
        self.base = PAGES + secrets.token_urlsafe(12)
        self._signed_in: dict[str, str] = {}
        """Tokens by cookie. A browser keeps no token, so that signing out leaves it nothing that works."""

    def visitor(self, token: str) -> Visitor | None:
        raise NotImplementedError

    def visitor_with(self, cookie: str) -> Visitor | None:
        """Its token is looked up each time, so revoking one ends its sign-ins."""
        return self.visitor(self._signed_in.get(cookie, ""))

    def sign_in(self, token: str) -> str | None:
        """The cookie to give a browser that brings this token."""
        if (visitor := self.visitor(token)) is None:
            return None
        if not visitor.person:  # An open server has nobody to keep in mind.
            return ""
        if len(self._signed_in) >= _MOST_SIGN_INS:
            del self._signed_in[next(iter(self._signed_in))]
        cookie = secrets.token_urlsafe(24)
        self._signed_in[cookie] = token
        return cookie

    def sign_out(self, cookie: str) -> None:
        self._signed_in.pop(cookie, None)

    def allows_host(self, name: str) -> bool:
        return is_loopback(name)


class LaunchAccess(Access):
    """One person, who holds the link that this launch printed."""

    refusal = "Open the link that `locator view` printed. Each launch has a new one."

    def __init__(self, person: str = "you", agent: str = "") -> None:
        super().__init__()
        self._holder = Visitor(person, may_write=True, may_review=True, agent=agent)
        self._token = secrets.token_urlsafe(24)
        self._tickets: set[str] = set()

    def link(self, page: str = "/", *, once: bool = False) -> str:
        """With `once` it works one time: a browser's command line can be read by other users."""
        token = secrets.token_urlsafe(24) if once else self._token
        if once:
            self._tickets.add(token)
        return "/?" + urlencode({"token": token} | ({"next": page} if page != "/" else {}), safe="/")

    def visitor(self, token: str) -> Visitor | None:
        known = hmac.compare_digest(token.encode(errors="replace"), self._token.encode())
        return self._holder if known else None

    def sign_in(self, token: str) -> str | None:
        if token in self._tickets:
            self._tickets.discard(token)
            token = self._token
        return super().sign_in(token)


class TeamAccess(Access):
    """People with tokens. No token reviews, since agents hold them too."""

    refusal = "This needs a valid token. On the server, `locator serve token add NAME` makes one."
    asks_for_token = True

    def __init__(self, tokens: Tokens, host: str, names: Sequence[str] = ()) -> None:
        super().__init__()
        self._tokens = tokens
        self._exposed = not is_loopback(host)
        self._names = {name.lower() for name in names}
        self.needs_token = tokens.are_required()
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

    def visitor(self, token: str) -> Visitor | None:
        # Never back to False, whatever becomes of the files.
        if self.needs_token or self._tokens.are_required():
            self.needs_token = True
            found = self._tokens.find(token)
            return Visitor(found.person, may_write=found.access == "write") if found else None
        return Visitor(may_write=True)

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
