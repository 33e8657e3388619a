"""The address of each view."""

from dataclasses import dataclass
from urllib.parse import quote, urlencode

from locator.place import parse_place

ASSETS = "/assets"
API = "/api/v1"
MCP = "/mcp"


@dataclass(frozen=True)
class Links:
    base: str = ""

    def page(self, path: str = "/", /, **query: object) -> str:
        given = {name: value for name, value in query.items() if value}
        address = self.base + quote(path, errors="replace")
        return f"{address}?{urlencode(given, safe='/:', errors='replace')}" if given else address

    def code(self, path: str = "", start: int = 0, end: int = 0) -> str:
        lines = f"{start}-{end}" if end > start else start
        return self.page(f"/code/{path}", lines=lines) + f"#L{start}" * bool(start)

    def place(self, text: str) -> str:
        place = parse_place(text)
        return self.code(place.path, place.start, place.end) if place else self.code(text)

    def why(self, target: str) -> str:
        return self.page("/why", target=target)

    def commit(self, sha: str, **query: object) -> str:
        return self.page(f"/commit/{sha}", **query)

    def refs(self, target: str, show: str = "") -> str:
        return self.page("/refs", target=target, show=show)

    def session(self, id: str, turn: str = "", lines: str = "") -> str:
        """`lines` is a place whose lines that turn wrote."""
        if not turn:
            return self.page(f"/sessions/{id}")
        return self.page(f"/sessions/{id}", turn=turn, lines=lines) + f"#t-{quote(turn)}"

    def memory(self, id: str) -> str:
        return self.page(f"/memory/{id}")

    def record(self, id: str) -> str:
        """Anything that `get` opens."""
        return self.page(f"/get/{id}")
