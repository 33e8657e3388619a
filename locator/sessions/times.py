"""Times as results give them, and as a question speaks of them."""

import re
import time
from datetime import datetime

DAY = 86_400
LATEST = 253_402_000_000.0
"""Near the end of the year 9999, past which no date can be written."""
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
# Compiled on use, since a hook imports this module for `iso` alone.
_DATE = rf"""(?aix)\b(?P<lead>(?:in|during|last)\s+)?(?:(?P<day>\d\d?)(?:st|nd|rd|th)?\s+(?:of\s+)?)?
    (?P<month>{"|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS)})\b
    (?:\s+(?P<late_day>\d\d?)(?:st|nd|rd|th)?\b)?(?:,?\s*(?P<year>\d{{4}})\b)?"""
_DAYS_AGO = {
    "today": (1, 0),
    "yesterday": (2, 0),
    "this week": (7, 0),
    "last week": (14, 1),
    "last month": (62, 7),
}
_RECENT = rf"(?ai)\b(?:{'|'.join(_DAYS_AGO)})\b"
_TOLD_WITHIN = 5 * DAY
"""What happened on a day is often spoken of a little later."""


def iso(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def named_period(query: str) -> tuple[tuple[float, float] | None, str]:
    """The time that a question speaks of ("last week", "in March", "3 May 2026"), and its other words."""
    now = datetime.now()
    if found := re.search(_RECENT, query):
        first, last = (now.timestamp() - DAY * days for days in _DAYS_AGO[found[0].lower()])
        return (first, last), query.replace(found[0], " ")
    for found in re.finditer(_DATE, query):
        day, year = found["day"] or found["late_day"], found["year"]
        # Alone, "may" and "march" are as likely to be verbs.
        if not (day or year or found["lead"]):
            continue
        month = [name[:3] for name in _MONTHS].index(found["month"][:3].lower()) + 1
        try:
            start = datetime(int(year or now.year - (month > now.month)), month, int(day or 1)).timestamp()
        except (ValueError, OverflowError, OSError):
            continue
        period = (start - DAY, start + (1 if day else 31) * DAY + _TOLD_WITHIN)
        return period, query.replace(found[0], " ")
    return None, query
