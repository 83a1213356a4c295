"""Read the times that exports write, well enough to put files in order."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBERS = re.compile(r"(?<![\d:])(\d{1,4}) ?[-/.年년] ?(\d{1,2}) ?[-/.月월] ?(\d{1,4})(?![\d:])")
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_NAMED = re.compile(rf"(?:(\d{{1,2}})[-. ]+{_MONTH}|{_MONTH} (\d{{1,2}}))[-, ]+(\d{{4}}|\d\d)(?![\d:])")
_CLOCK = re.compile(r"(\d{1,2}) ?[:.h] ?(\d\d)(?:[:.](\d\d))?(?:\.\d+)?(?: ?(?:utc|gmt)?([-+])(\d\d):?(\d\d))?")
_MORNING = re.compile(r"(?<![a-z])a\.? ?m\b|vorm|上午|凌晨|早上|清晨|午前|오전|ص")
_AFTERNOON = re.compile(r"(?<![a-z])p\.? ?m\b|nachm|下午|中午|晚上|傍晚|午後|오후|م")
_ORDERS = ("dmy", "mdy", "ymd")
_YEARS, _BUDDHIST_ERA = range(1970, 2200), 543


class Time(NamedTuple):
    moment: datetime  # in UTC if the text names its zone, and otherwise as written
    guessed: bool  # another order of day and month fits the chat too


def _date(text: str, order: str) -> tuple[int, int, int, str] | None:
    """The year, month and day, and the rest of the text."""
    if found := _NAMED.search(text):
        year, month, day = int(found[5]), _MONTHS.index(found[2] or found[3]) + 1, int(found[1] or found[4])
    elif found := _NUMBERS.search(text):
        order = "ymd" if len(found[1]) == 4 else order
        year, month, day = (int(found[1 + order.index(letter)]) for letter in "ymd")
    else:
        return None
    year = year + 2000 if year < 100 else year if year in _YEARS else year - _BUDDHIST_ERA
    return year, month, day, f"{text[: found.start()]} {text[found.end() :]}"


def _moment(text: str, order: str) -> datetime | None:
    if not (date := _date(text.lower(), order)) or date[0] not in _YEARS or not (clock := _CLOCK.search(date[3])):
        return None
    hour, minute, second, zone_hours, zone_minutes = (int(clock[each] or 0) for each in (1, 2, 3, 5, 6))
    afternoon = bool(_AFTERNOON.search(date[3]))
    if afternoon or _MORNING.search(date[3]):
        hour = hour % 12 + 12 * afternoon
    zone = timedelta(hours=zone_hours, minutes=zone_minutes) * (-1 if clock[4] == "-" else 1)
    try:
        return datetime(*date[:3], hour, minute, second) - zone
    except ValueError:
        return None


def read_times(texts: Iterable[str]) -> Mapping[str, Time]:
    """Those of one chat's times that can be read.

    The order of day and month is the one that reads the most of them, and then the one that makes the chat shortest.
    If that leaves both, a 12-hour clock suggests that the month comes first. A short year seldom does.
    """
    distinct = set(texts)
    readings = {order: {text: time for text in distinct if (time := _moment(text, order))} for order in _ORDERS}
    most = max(map(len, readings.values()))
    fitting = [order for order in _ORDERS if len(readings[order]) == most]
    fitting = [order for order in fitting if order != "ymd"] or fitting
    month_first = any("/" in text and text.upper().endswith(("AM", "PM")) for text in distinct)

    def unlikeliness(order: str) -> tuple[timedelta, bool]:
        times = readings[order].values()
        return max(times) - min(times) if times else timedelta(), (order == "mdy") != month_first

    best = readings[min(fitting, key=unlikeliness)]
    return {text: Time(time, any(readings[each].get(text) != time for each in fitting)) for text, time in best.items()}
