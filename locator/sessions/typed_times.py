"""A time as people type it. What could be read in two ways is refused, since `forget --before` deletes."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from locator.errors import LocatorError
from locator.sessions.times import DAY

_UNITS = {"minute": 60, "hour": 3_600, "day": DAY, "week": 7 * DAY, "month": 30 * DAY, "year": 365 * DAY}
_AGE = re.compile(rf"(\d{{1,6}}|an? )[ .]?(m|h|d|w|mo|y|(?:min|{'|'.join(_UNITS)})s?)(?:[ .]ago)?")
_DAYS_BACK = {"today": 0, "yesterday": 1}
_CLOCK = re.compile(r"(?:\bat )?(?<![\d+-])(\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)")
_CLOCKS = ("%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p")
_ZONE = re.compile(r" (?:utc|gmt|([+-]\d\d:?\d\d))$")
_FILLER = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b|(?<=sep)t\b")
_NAMED = ("%d %b %Y", "%b %d %Y", "%Y %b %d", "%b %Y")
_DATES = (*_NAMED, *(one.replace("%b", "%B") for one in _NAMED), "%Y %m %d", "%d %m %Y", "%m %d %Y")
_FORMS = "Give a date such as 2026-03-01 or 1 Mar 2026, or an age such as 12h, 3d or 2 weeks ago."


def parse_time(when: str | datetime) -> float:
    """Seconds since the epoch for a date, a time or an age. Without a zone it is local time."""
    try:
        return _seconds(when) if isinstance(when, datetime) else _typed(when)
    except (ValueError, OverflowError, OSError):
        raise LocatorError(f"{when!r} is not a time. {_FORMS}") from None


def _typed(when: str) -> float:
    text = " ".join(when.lower().split())
    if age := _AGE.fullmatch(text):
        if age[2] == "m":
            raise LocatorError(f"{when!r} could be minutes or months. Write {age[1]}min or {age[1]}mo.")
        unit = next(size for name, size in _UNITS.items() if name.startswith(age[2].rstrip("s")))
        return time.time() - (int(age[1]) if age[1].isdigit() else 1) * unit
    with suppress(ValueError):
        return _seconds(datetime.fromisoformat(text.upper()))
    hour, zone = datetime.min.time(), _ZONE.search(text)
    text = _ZONE.sub("", text)
    if clock := _CLOCK.search(text):
        (moment,) = _readings(clock[1].replace(" ", ""), _CLOCKS)
        hour, text = moment.time(), text.replace(clock[0], " ", 1)
    offset = datetime.strptime(zone[1] or "Z", "%z").tzinfo if zone else None
    return _seconds(datetime.combine(_day(text, when), hour, offset))


def _seconds(moment: datetime) -> float:
    # Windows has no local time for other years. People type them for "ever", where the zone is of no account.
    local = moment.tzinfo or 1970 < moment.year < 3000
    return (moment if local else moment.replace(tzinfo=UTC)).timestamp()


def _day(text: str, when: str) -> date:
    words = " ".join(re.sub(r"[-/.,]", " ", _FILLER.sub("", text)).split())
    if words in _DAYS_BACK:
        return date.today() - timedelta(_DAYS_BACK[words])
    days = sorted({moment.date() for moment in _readings(words, _DATES)})
    if len(days) > 1:
        raise LocatorError(f"{when!r} could be {' or '.join(f'{d.day} {d:%b %Y}' for d in days)}. Write one.")
    if re.fullmatch(r"(?:\d\d? [a-z]{3,}|[a-z]{3,} \d\d?|\d\d? \d\d?)(?: \d\d)?", words):
        raise LocatorError(f"{when!r} is not a time: it lacks a year of four digits. {_FORMS}")
    (day,) = days
    return day


def _readings(text: str, formats: tuple[str, ...]) -> Iterator[datetime]:
    for one in formats:
        with suppress(ValueError):
            yield datetime.strptime(text, one)
