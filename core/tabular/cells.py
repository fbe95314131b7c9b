"""Dates and numbers as spreadsheets spell them. What could be read two ways is never guessed."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from core.errors import Refused
from core.text import fold, one_line
from core.times import MONTHS, check_year

DateOrder = Literal["dmy", "mdy"]

_WAYS_TO_SAY_UNKNOWN = {
    *("", "n a", "na", "nan", "null", "none", "unknown", "not known", "not sure", "unsure", "unclear"),
    *("tba", "tbc", "tbd", "to be confirmed", "various", "several", "multiple", "other", "others"),
}
_TIME_OF_DAY = re.compile(
    r"(?:T|,? )\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AP]M)? ?(?:Z|UTC|[+-]\d\d:?\d\d)?$", re.I
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/. ] ?(\d\d?)[-/. ] ?(\d\d?)\.?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)\.?")
_SERIAL = re.compile(r"([3-7]\d{4})(?:[.,]\d+)?")
_SERIAL_ZERO = date(1899, 12, 30)
_GROUPED = re.compile(r"(\d{1,3}(?:([,.' ’])\d{3})(?:\2\d{3})*|\d{1,2}(?:,\d\d)+,\d{3}|\d+)(?:[.,]0+)?")
_SCALED = re.compile(r"(\d+(?:[.,]\d+)?) ?(k|m|thousand|million|e\+?\d\d?)")
_SCALES = {"k": "e3", "thousand": "e3", "m": "e6", "million": "e6"}
LARGEST_NUMBER = 2_000_000_000


def known(text: str) -> str:
    """The cell on one line; empty if it only says that the value is unknown."""
    return "" if fold(text) in _WAYS_TO_SAY_UNKNOWN else one_line(text)


def settle_date_order(cells: Iterable[str]) -> DateOrder | None:
    """Day first or month first, where the values themselves show it."""
    proof: dict[DateOrder, str] = {}
    for cell in cells:
        if match := _YEAR_LAST.fullmatch(_day_part(cell)):
            first, second = int(match[1]), int(match[2])
            if first > 12 >= second:
                proof.setdefault("dmy", cell)
            elif second > 12 >= first:
                proof.setdefault("mdy", cell)
    if len(proof) > 1:
        raise Refused(f"The dates mix day first (“{proof['dmy']}”) and month first (“{proof['mdy']}”).")
    return next(iter(proof), None)


def read_date(cell: str, order: DateOrder | None) -> date:
    text = _day_part(cell)
    if serial := _SERIAL.fullmatch(text):
        return _SERIAL_ZERO + timedelta(days=int(serial[1]))
    try:
        year, month, day = _date_parts(text, order)
        found = date(year + 2000 if year < 100 else year, month, day)
    except (ValueError, OverflowError):
        raise Refused(f"“{cell[:60]}” is not a date. Write it like 2026-08-27.") from None
    check_year(found)
    return found


def _day_part(cell: str) -> str:
    return _TIME_OF_DAY.sub("", one_line(cell).lstrip("'")).replace("–", "-").replace("‑", "-")


def _date_parts(text: str, order: DateOrder | None) -> tuple[int, int, int]:
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = (int(part) for part in match.groups() if part)
        return year, month, day
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, match.groups())
        if order is None and first != second and max(first, second) <= 12:
            raise Refused(f"“{text}” could be day first or month first. Say which (--date-order dmy or mdy).")
        is_month_first = order == "mdy" if order else second > 12
        return (year, first, second) if is_month_first else (year, second, first)
    (month,) = (MONTHS[word] for word in re.findall("[a-z]+", fold(text)) if word in MONTHS)
    first_number, second_number = re.findall(r"\d+", text)
    if len(first_number) == 4:
        return int(first_number), month, int(second_number)
    return int(second_number), month, int(first_number)


def read_whole_number(cell: str) -> int:
    """A mark before exactly three digits groups thousands: a whole number has no other use for it."""
    text = one_line(cell).lower().lstrip("'+")[:40]
    if match := _GROUPED.fullmatch(text):
        number = Decimal(re.sub(r"\D", "", match[1]))
    elif match := _SCALED.fullmatch(text):
        number = Decimal(match[1].replace(",", ".") + _SCALES.get(match[2], match[2]))
    else:
        raise Refused(f"“{cell[:60]}” is not a whole number, such as 32000.")
    if number > LARGEST_NUMBER or number != int(number):
        raise Refused(f"“{cell[:60]}” is not a whole number up to {LARGEST_NUMBER:,}.")
    return int(number)
