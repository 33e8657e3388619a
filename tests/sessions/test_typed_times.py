import time
from datetime import date, datetime, timedelta

import pytest

from locator.errors import LocatorError
from locator.render.plain import day
from locator.sessions.times import iso
from locator.sessions.typed_times import parse_time


def test_each_spelling_of_a_day_is_that_day():
    spellings = """2026-02-13|20260213|2026/2/13|13 Feb 2026|Feb 13, 2026|13 February 2026|FEB. 13TH 2026
        |13-Feb-2026|Friday, 13th of February 2026|13/02/2026|2/13/2026|13.2.2026|13\u00a0Feb  2026"""
    assert {parse_time(one) for one in spellings.split("|")} == {datetime(2026, 2, 13).timestamp()}
    assert {parse_time(one) for one in ("1 Sept 2026", "September 2026")} == {parse_time("2026-09-01")}
    assert parse_time("02/02/2026") == parse_time("2026-02-02")
    assert parse_time("Feb 13, 2026 at 2:05 PM") == parse_time("2026-02-13 14:05")
    assert date.fromtimestamp(parse_time("Yesterday")) == date.today() - timedelta(1)


def test_what_locator_and_git_print_is_taken_back():
    moment = 1_770_991_500  # 13 Feb 2026, 14:05 UTC
    printed = [iso(moment), day(iso(moment), clock=True), "Fri Feb 13 15:05:00 2026 +0100"]
    printed += ["2026-02-13 09:05:00 -0500", "Fri, 13 Feb 2026 14:05:00 GMT", "2026-02-13 14:05 UTC"]
    assert {parse_time(one) for one in printed} == {moment}


def test_the_dates_that_stand_for_ever_are_times_on_every_system():
    days = {"1970-01-01": 0, "1 Jan 1900": -25_567, "9999-12-31": 2_932_896}
    assert {one: parse_time(one) / 86_400 for one in days} == days


def test_ages():
    ages = {"12h": 12, "3 days ago": 72, "2 weeks ago": 336, "2.weeks.ago": 336, "1mo": 720}
    ages |= {"a week ago": 168, "120 mins": 2}
    assert {age: round((time.time() - parse_time(age)) / 3600) for age in ages} == ages


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (["01/02/2026", "1.2.2026 10:00"], "could be 2 Jan 2026 or 1 Feb 2026"),
        (["6m"], "minutes or months"),
        (["13 Feb", "13 Feb 26", "13/02/26", "Feb 13"], "lacks a year"),
        (["30 Feb 2026", "2026-13-02", "2026", "90", "10:00", "may"], "is not a time"),
        ([f"13 Feb 2026 {one}" for one in ("25:00", "10:00 EST", "10:00 UTC+1", "or so")], "is not a time"),
    ],
)
def test_nothing_is_guessed(typed, cause):
    for one in typed:
        with pytest.raises(LocatorError, match=cause):
            parse_time(one)
