"""Times as results give them, and as people type them."""

import re
import time
from datetime import datetime

from locator.errors import LocatorError

DAY = 86_400
LATEST = 253_402_000_000.0
"""Near the end of the year 9999, past which no date can be written."""
_UNITS = {"hour": 3_600, "day": DAY, "week": 7 * DAY, "month": 30 * DAY, "year": 365 * DAY}
_AGE = re.compile(r"(\d{1,6})\s*(h|d|w|mo|y|hours?|days?|weeks?|months?|years?)(?:\s+ago)?")
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_DATE = re.compile(
    rf"""\b(?P<lead>(?:in|during|last)\s+)?(?:(?P<day>\d\d?)(?:st|nd|rd|th)?\s+(?:of\s+)?)?
    (?P<month>{"|".join(_MONTHS)})\b(?:\s+(?P<late_day>\d\d?)(?:st|nd|rd|th)?\b)?(?:,?\s*(?P<year>\d{{4}})\b)?""",
    re.I | re.X | re.A,
)
_DAYS_AGO = {
    "today": (1, 0),
    "yesterday": (2, 0),
    "this week": (7, 0),
    "last week": (14, 1),
    "last month": (62, 7),
}
_RECENT = re.compile(rf"\b(?:{'|'.join(_DAYS_AGO)})\b", re.I | re.A)
_TOLD_WITHIN = 5 * DAY
"""What happened on a day is often spoken of a little later."""


def iso(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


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


def named_period(query: str) -> tuple[tuple[float, float] | None, str]:
    """The time that a question speaks of ("last week", "in March", "3 May 2026"), and its other words."""
    now = datetime.now()
    if found := _RECENT.search(query):
        first, last = (now.timestamp() - DAY * days for days in _DAYS_AGO[found[0].lower()])
        return (first, last), query.replace(found[0], " ")
    for found in _DATE.finditer(query):
        day, year = found["day"] or found["late_day"], found["year"]
        # Alone, "may" and "march" are as likely to be verbs.
        if not (day or year or found["lead"]):
            continue
        month = _MONTHS.index(found["month"].lower()) + 1
        try:
            start = datetime(int(year or now.year - (month > now.month)), month, int(day or 1)).timestamp()
        except (ValueError, OverflowError, OSError):
            continue
        period = (start - DAY, start + (1 if day else 31) * DAY + _TOLD_WITHIN)
        return period, query.replace(found[0], " ")
    return None, query
