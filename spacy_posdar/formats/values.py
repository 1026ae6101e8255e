"""Utterance cells and JSON values into text and seconds."""

import re
from datetime import time, timedelta
from unicodedata import normalize

# Thousands separators. A lone comma or point is a decimal mark: times are often given to the millisecond.
_GROUPED = re.compile(
    r"(?!\d+[.,]\d+$)(?P<whole>\d{1,3}(?P<mark>[,. '’])\d{3}(?:(?P=mark)\d{3}){0,3})(?P<fraction>[.,]\d+)?"
)
_CLOCK = re.compile(r"(?:(?:(\d{1,4}):)?(\d{1,4}):)?(\d{1,12}(?:[.,]\d{1,20})?)\s*(?:s|secs?|seconds)?")


def one_line(value: object) -> str:
    """`value` as text with single spaces. A spreadsheet's 42.0 is "42"."""
    if not isinstance(value, str):
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        value = "" if value is None else str(value)
    if not value.isascii():
        # JSON can hold half of a surrogate pair, which no output could encode.
        value = value.encode("utf-8", "replace").decode()
    return " ".join(value.split())


def seconds(value: object) -> float | None:
    """The seconds in 2.5, "2,5", "1:02:15.250" or a spreadsheet's time; None for anything else."""
    if isinstance(value, str):
        typed = value
        try:
            value = float(typed)
        except ValueError:
            typed = normalize("NFKC", typed).strip()
            if grouped := _GROUPED.fullmatch(typed):
                typed = re.sub(r"\D", "", grouped["whole"]) + (grouped["fraction"] or "")
            clock = _CLOCK.fullmatch(typed)
            return clock_seconds(*clock.groups()) if clock else None
    if isinstance(value, (float, int)):
        return float(value) if 0 <= value < 1e15 else None
    if isinstance(value, time):
        return seconds(value.isoformat())
    return value.total_seconds() if isinstance(value, timedelta) else None


def clock_seconds(hours: str | None, minutes: str | None, rest: str) -> float:
    return round(int(hours or 0) * 3600 + int(minutes or 0) * 60 + float(rest.replace(",", ".")), 3)
