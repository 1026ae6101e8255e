"""Start and end times, in the ways that people and programs write them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import cycle, pairwise
from typing import NamedTuple
from unicodedata import normalize

from ..records import Utterance
from .source import Source
from .values import one_line, pick, seconds

Timed = tuple[Utterance, object, object, str]  # a turn, its start and end as they are written, and its place
_UNITS = {"ms": 0.001, "mil": 0.001, "mse": 0.001, "s": 1, "m": 60, "h": 3600, "stu": 3600, "d": 86400}
_UNIT = r"ms(?:ecs?)?|millis(?:econds?)?|s(?:e[ckg]\w{0,6})?|m(?:in(?:ut\w\w?|s)?)?|h(?:[eou]{0,2}r\w{0,2})?|stunden?"
_HEADER_UNIT = re.compile(rf"(?:[\W_]|(?<=start)|(?<=end)|(?<=time)|(?<=offset))({_UNIT})\W*$", re.I)
_MISSING = re.compile(r"[-–—?.]*|#?n/?a|nan|nat|null|none")
_AMOUNT = re.compile(rf"(\d{{1,12}}(?:[.,]\d{{1,9}})?) ?({_UNIT}|d(?:ays?)?)(?![a-z]),? ?")
# After the seconds: video frames, whose rate is not known, or a fraction.
_TIMECODE = re.compile(r"(\d\d?)[:;.](\d\d)[:;.](\d\d)(?:[:;]\d\d|[:.,-](\d{1,3}))?")
_TIME_OF_DAY = re.compile(r"(\d\d?)[:.](\d\d)(?:[:.](\d\d(?:[.,]\d{1,9})?))? ?(?:([ap])\.? ?m\.?)?")
_DATED = re.compile(
    r"(.{6,30}?)[,،]?(?: [^\W\d]{1,3}\.? | |t)(\d\d?[:.]\d\d[\d:.,]*[ apm.]*?)(?: ?(?:utc|gmt|z))?"
)
_TIME_FIRST = re.compile(r"^(\d\d?:\d\d[^,]*), (\d.*)")
_HALF_DAY = re.compile(
    r"(vorm\.|öö|ص|in the morning|上午|凌晨|早上|午前|오전)"
    r"|nachm\.|ös|م|in the (?:afternoon|evening)|下午|中午|晚上|午後|오후"
)
_RANGE = re.compile(r" ?(?:-->|–) ?| - | to |(?<=:\d\d)-(?=\d+:)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_DECIMAL_MARK = re.compile(r"([.,])(?:\d\d?|\d{4,})$")
_DATES = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_DAY = 86400
_UNIX_TIME = 1e9  # No recording lasts for 31 years.


class _Moment(NamedTuple):
    """A date and time as Unix time, for each way to read a date like 03/04/2024."""

    day_first: float | None
    month_first: float | None


def with_times(
    source: Source, timed: Sequence[Timed], columns: Sequence[str] = ("", ""), in_order: bool = False
) -> list[Utterance]:
    """One dialogue's turns. `columns`: the names of start and end. `in_order`: the turns are a log."""
    turns = [turn for turn, *_ in timed]
    cells = [*_cells(timed, columns[0])]
    typed = [str(cell) for cell in cells if cell not in (None, "")]
    if not typed:
        return turns
    # A name like "start_ms" or "End (min)" gives the unit of bare numbers.
    units = [_unit(stated[1].lower()) if (stated := _HEADER_UNIT.search(name)) else 1 for name in columns]
    marks = {found[1] for cell in typed if (found := _DECIMAL_MARK.search(cell))}
    times: list[float | _Moment | None] = []
    for at, (cell, unit) in enumerate(zip(cells, cycle(units))):
        try:
            times.append(_read(_without_thousands(cell, marks, unit), unit))
        except ValueError:
            times.append(None)
            cause = f"{one_line(cell)[:40]!r} is not a time like 62.5 or 0:01:02.5; such times are left blank"
            source.doubt("time", cause, timed[at // 2][3])
    flat = [None if isinstance(time, _Moment) else time for time in times]
    if moments := {at: time for at, time in enumerate(times) if isinstance(time, _Moment)}:
        for at, elapsed in zip(moments, _elapsed(source, moments, timed[min(moments) // 2][3], in_order)):
            flat[at] = elapsed
    elif all(":" in cell for cell in typed):
        flat = _past_midnight(flat, 60 if all(len(cell) < 6 for cell in typed) else 1, in_order)
    for turn, start, end in zip(turns, flat[::2], flat[1::2]):
        if (start, end) != (None, None):
            turn.times = [(0, start, end)]
    if units[0] == 1 and not moments and all(map(str.isdigit, typed)):
        notice_milliseconds(source, turns)
    return turns


def _cells(timed: Sequence[Timed], column: str) -> Iterator[object]:
    """Each start and end. A start may hold both, and its date may have a field of its own."""
    dates = [pick(turn.fields, "date|Date") if turn.fields else None for turn, *_ in timed]
    changes = any(date != dates[0] for date in dates)
    # One date throughout may be the recording's, unless the times beside it start late in the day.
    late = all(re.fullmatch(r"(?!0?0)\d\d?:\d\d", str(start)) for _, start, *_ in timed)
    of_day = column.lower() in ("time", "timestamp") and (changes or late)
    for (_, start, end, _), date in zip(timed, dates):
        if isinstance(start, str) and not end and len(both := _RANGE.split(start[:200])) == 2:
            start, end = both
        if changes and start is None and ":" in str(date):
            start = date
        elif of_day and date and ":" in str(start) and _TIME_OF_DAY.fullmatch(str(start).lower()):
            day = str(date).removesuffix(" 00:00:00")
            start, end = f"{day} {start}", end and f"{day} {end}"
        yield from (start, end)


def _elapsed(source: Source, moments: dict[int, _Moment], place: str, in_order: bool) -> Sequence[float]:
    """Seconds since the first. A log runs forwards, and seldom waits a month."""
    possible = {(stamps, min(stamps)) for stamps in zip(*moments.values()) if None not in stamps}
    readings = sorted({tuple(round(x - first, 3) for x in stamps) for stamps, first in possible}, key=max)
    forwards = [r for r in readings if in_order and all(a - b < _DAY for a, b in pairwise(r))]
    if len(forwards or readings) == 1:
        return (forwards or readings)[0]
    outcome = "the shorter reading is taken" if forwards else "such times are left blank; write 2024-03-31"
    source.doubt("time", f"dates may have the day or the month first, so {outcome}", place)
    return forwards[0] if forwards else ()


def notice_milliseconds(source: Source, turns: Sequence[Utterance]) -> None:
    """whisper.cpp and others count milliseconds and do not say so. Nobody takes half a minute over a word."""
    spans = [(start, end) for turn in turns for _, start, end in turn.times if start is not None and end]
    if sum(end - start for start, end in spans) > 30 * sum(turn.text.count(" ") + 1 for turn in turns):
        source.report.fields["times"] = "milliseconds"
        for turn in turns:
            turn.times = [(at, start and start / 1000, end and end / 1000) for at, start, end in turn.times]


def _past_midnight(times: list[float | None], scale: int, in_order: bool) -> list[float | None]:
    """Times late and early in the day, with none between, run over midnight. Then 23:59 is no 23 minutes."""
    known = [time * scale for time in times if time is not None]
    cut = min([_DAY / 2, *known[:in_order]])  # A log may begin in the morning.
    early, late = [time for time in known if time < cut], [time for time in known if time >= cut]
    falls = any(earlier - later > 0.75 * _DAY for earlier, later in pairwise(known))
    if not (falls and early and max(late) < _DAY and min(late) - max(early) > _DAY / (4 if in_order else 2)):
        return times
    return [None if time is None else time * scale + _DAY * (time * scale < cut) for time in times]


def _without_thousands(cell: object, decimal_marks: set[str], unit: float) -> object:
    """Beside "1,201.5", or as milliseconds, "1,203" is a whole number."""
    grouped = _THOUSANDS.fullmatch(cell) if isinstance(cell, str) else None
    if grouped and grouped[1] not in decimal_marks and (decimal_marks or unit < 1):
        return grouped[0].replace(grouped[1], "")
    return cell


def _read(cell: object, unit: float) -> float | _Moment | None:
    """None for a cell that says that it has no time. Raises ValueError for one that cannot be read."""
    if cell is None or cell == "":
        return None
    text = str(cell).strip()
    value = seconds(cell)
    if value is None:
        return _read_spelled(normalize("NFKC", text[:200]).lower().lstrip("'").strip("[]() "))
    if ":" in text or text[-1].isalpha():
        return value
    if value >= _UNIX_TIME:
        value /= 1000 if value >= 1000 * _UNIX_TIME else 1
        return _Moment(value, value)
    return value if unit == 1 else round(value * unit, 6)


def _read_spelled(text: str) -> float | _Moment | None:
    if _MISSING.fullmatch(text):
        return None
    if (value := seconds(text)) is not None:
        return value
    if code := _TIMECODE.fullmatch(text.strip("#")):
        return seconds(f"{code[1]}:{code[2]}:{code[3]}.{code[4] or 0}")
    if _TIME_OF_DAY.fullmatch(text):
        return _since_midnight(text)
    rest = re.sub("['′]", "m", re.sub("['′]{2}|\"", "s", text.removeprefix("pt")))
    amounts = _AMOUNT.findall(rest)
    rest = _AMOUNT.sub("", rest)
    # pandas and Python write "0 days 00:01:02".
    if amounts and (not rest or (":" in rest and seconds(rest) is not None)):
        total = sum(float(amount.replace(",", ".")) * _unit(name) for amount, name in amounts)
        return round(total + (seconds(rest) or 0), 6)
    return _read_moment(text)


def _unit(name: str) -> float:
    return _UNITS.get(name[:3]) or _UNITS[name[0]]


def _since_midnight(text: str) -> float:
    clock = _TIME_OF_DAY.fullmatch(text)
    if not clock:
        raise ValueError(text)
    hour = int(clock[1]) % 12 + 12 * (clock[4] == "p") if clock[4] else int(clock[1])
    return hour * 3600 + int(clock[2]) * 60 + (seconds(clock[3]) or 0.0)


def _read_moment(text: str) -> _Moment:
    if half := _HALF_DAY.search(text):
        text = " ".join([*text.replace(half[0], " ").split(), "am" if half[1] else "pm"])
    if dated := _DATED.fullmatch(_TIME_FIRST.sub(r"\2 \1", text)):
        days = _midnights(dated[1])
        if days != (None, None):
            return _Moment(*(None if day is None else day + _since_midnight(dated[2]) for day in days))
    if ":" not in text:
        raise ValueError(text)
    moment = datetime.fromisoformat(text.upper())
    stamp = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return _Moment(stamp, stamp)


@lru_cache(maxsize=1024)
def _midnights(date: str) -> tuple[float | None, float | None]:
    """With the day first and with the month first. Dates with points always have the day first."""
    fields = " ".join(re.findall(r"\w+", date))
    day_first = _midnight(fields, ("%d %m %Y", "%d %m %y", *_DATES))
    return day_first, day_first if "." in date else _midnight(fields, ("%m %d %Y", "%m %d %y", *_DATES))


def _midnight(fields: str, layouts: Sequence[str]) -> float | None:
    for layout in layouts:
        with suppress(ValueError):
            return datetime.strptime(fields, layout).replace(tzinfo=UTC).timestamp()
    return None
