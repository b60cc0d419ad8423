"""Dates, as people and programs write them, in seconds since 1970. No time zone means UTC."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from furiwake.tables.cells import cell_text

_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?)(?: ?[-/.月] ?(\d\d?)日?|月?$)(.*)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})(.*)")
_CLOCK = re.compile(
    r"(午前|午後)?(\d\d?)[:時](?:(\d\d?)(?:[:分](?:(\d\d?(?:\.\d+)?)秒?)?)?)? ?([AP]M)? ?"
    r"(?:Z|UTC|GMT)?(JST|[+-]\d\d(?::?\d\d)?)?"
)
_ERA = re.compile(r"^(令和|平成|昭和) ?(元|\d\d?)(?=年)")
_YEAR_BEFORE_ERA = {"令和": 2018, "平成": 1988, "昭和": 1925}
_MONTH_NAME_FORMS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%a %d %b %Y")
_WORKBOOK_EPOCH = datetime(1899, 12, 30)


class _AmbiguousError(ValueError):
    pass


def seconds(cell: Any) -> float:
    """Raises ValueError with the rest of a sentence that starts with the value."""
    text = unicodedata.normalize("NFKC", cell_text(cell)[:100]).strip()
    if not text:
        raise ValueError("is missing")
    try:
        moment = _moment(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except _AmbiguousError:
        raise
    except (ValueError, OverflowError):
        raise ValueError("cannot be read") from None


def _moment(text: str) -> datetime:
    if re.fullmatch(r"\d+(\.\d+)?([eE]\+?\d+)?", text):
        return _from_number(float(text))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = _ERA.sub(
        lambda era: str(_YEAR_BEFORE_ERA[era[1]] + int(era[2].replace("元", "1"))), text
    )
    if found := _YEAR_FIRST.fullmatch(text):
        return _at(datetime(int(found[1]), int(found[2]), int(found[3] or 1)), found[4])
    if found := _YEAR_LAST.fullmatch(text):
        month, day = sorted([int(found[1]), int(found[2])])
        if month != day and day <= 12:
            raise _AmbiguousError("could have the day or the month first")
        return _at(datetime(int(found[3]), month, day), found[4])
    if re.match(r"\d\d?[-/.]\d\d?[-/.]\d\d?\b", text):
        raise _AmbiguousError("does not show which part is the year")
    for form in _MONTH_NAME_FORMS:
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"[,.\- ]+", " ", text), form)
    from email.utils import parsedate_to_datetime

    if re.search(r"(?i)\b[AP]M\b", text):
        raise ValueError(text)
    return parsedate_to_datetime(text.replace("JST", "+0900"))


def _at(day: datetime, rest: str) -> datetime:
    """Add the time of day, which may follow a weekday in brackets."""
    if not (rest := re.sub(r"^ ?\(\w+\)", "", rest).lstrip(" T,").upper()):
        return day
    if not (clock := _CLOCK.fullmatch(rest)):
        raise ValueError(rest)
    hour, minute, second = int(clock[2]), int(clock[3] or 0), float(clock[4] or 0)
    if half := clock[1] or clock[5]:
        hour = hour % 12 + 12 * (half in ("午後", "PM"))
    zone = (clock[6] or "Z").replace("JST", "+09")
    midnight = datetime.fromisoformat(f"{day.date()}T00:00{zone}")
    # Japanese schedules run past midnight, as in 25:30.
    if hour > 29 or minute > 59 or second >= 61:
        raise ValueError(rest)
    return midnight + timedelta(hours=hour, minutes=minute, seconds=second)


def _from_number(number: float) -> datetime:
    """Each way of writing a date as a number has a range of its own."""
    digits = str(int(number))
    forms = {4: "%Y", 6: "%Y%m", 8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
    if len(digits) in forms and digits.startswith(("19", "20")):
        return datetime.strptime(digits, forms[len(digits)])
    if 10_000 <= number < 80_000:
        return _WORKBOOK_EPOCH + timedelta(seconds=round(number * 86_400))
    if number < 1e8:
        raise ValueError(digits)
    # Milliseconds, microseconds or nanoseconds.
    while number >= 1e11:
        number /= 1000
    return datetime(1970, 1, 1) + timedelta(seconds=number)
