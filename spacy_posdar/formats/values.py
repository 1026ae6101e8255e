"""Cells and JSON values into text, seconds and fields."""

import re
from math import isfinite
from typing import Any
from unicodedata import normalize

Json = dict[str, Any]
# Thousands separators. A lone comma or point is a decimal mark: times are often given to the millisecond.
_GROUPED = re.compile(
    r"(?!\d+[.,]\d+$)(?P<whole>\d{1,3}(?P<mark>[,. '’])\d{3}(?:(?P=mark)\d{3}){0,3})(?P<fraction>[.,]\d+)?"
)
_CLOCK = re.compile(r"(?:(?:(\d{1,4}):)?(\d{1,4}):)?(\d{1,12}(?:[.,]\d{1,20})?)\s*(?:s|secs?|seconds)?")


def pick(record: Any, paths: str) -> Any:
    """The first value that is there, of paths like "user.name|authors.0"."""
    for path in paths.split("|"):
        value = record
        for key in path.split("."):
            if isinstance(value, list) and key == "0":
                value = value[0] if value else None
            else:
                value = value.get(key) if isinstance(value, dict) else None
        if value not in (None, "", []):
            return value
    return None


def json_ready(value: Any) -> Any:
    if isinstance(value, str):
        # JSON can hold half of a surrogate pair, which no output could encode.
        return value if value.isascii() else value.encode("utf-8", "replace").decode()
    if isinstance(value, dict):
        return {json_ready(key): json_ready(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [*map(json_ready, value)]
    if isinstance(value, float):
        return value if isfinite(value) else None
    return value if value is None or isinstance(value, int) else str(value)


def one_line(value: object) -> str:
    """`value` as text with single spaces. A spreadsheet's 42.0 is "42"."""
    if not isinstance(value, str):
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        value = "" if value is None else str(value)
    return " ".join(json_ready(value).split())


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
    if isinstance(value, dict):  # a protocol buffer's duration
        return float(value.get("seconds", 0)) + value.get("nanos", 0) / 1e9
    return None if value is None else seconds(str(value))


def clock_seconds(hours: str | None, minutes: str | None, rest: str) -> float:
    return round(int(hours or 0) * 3600 + int(minutes or 0) * 60 + float(rest.replace(",", ".")), 3)
