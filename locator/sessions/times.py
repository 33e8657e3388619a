"""Times as results give them, and as people type them."""

import re
import time
from datetime import UTC, datetime

from locator.errors import LocatorError

DAY = 86_400
LATEST = 253_402_000_000.0
"""Near the end of the year 9999, past which no date can be written."""
_UNITS = {"hour": 3_600, "day": DAY, "week": 7 * DAY, "month": 30 * DAY, "year": 365 * DAY}
_AGE = re.compile(r"(\d{1,6})\s*(h|d|w|mo|y|hours?|days?|weeks?|months?|years?)(?:\s+ago)?")


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_time(when: str | datetime) -> float:
    """Seconds since the epoch for a date, a time or an age. Without a zone it is local time."""
    try:
        if isinstance(when, datetime):
            return when.timestamp()
        text = when.strip()
        if age := _AGE.fullmatch(text.lower()):
            unit = next(size for name, size in _UNITS.items() if name.startswith(age[2].rstrip("s")))
            return time.time() - int(age[1]) * unit
        if text.lower() in ("today", "yesterday"):
            midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
            return midnight - DAY * (text.lower() == "yesterday")
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise LocatorError(
            f"{when!r} is not a time. Give a date such as 2026-03-01, or an age such as 12h, 3d, 2w or 6mo."
        ) from None
