"""What rows, messages and other records with named fields have in common."""

import re
from collections.abc import Container, Sequence

from ..records import Utterance
from .columns import Columns, find_keys
from .grouping import in_spoken_order
from .source import Source
from .times import Timed, with_times
from .values import Json, json_ready

_INTERNALS = {"tokens", "words", "logprobs", "avg_logprob", "vectors", "content", "tool_calls", "audio"}
_OFFSET = re.compile(r"st|beg|en|on|fin|anf|déb|ini", re.I)
_LIKE_SPEAKERS = re.compile(r"spe?a?k|spk|talker|author|sender|voice|actor|party", re.I)


def record_turns(source: Source, timed: Sequence[Timed], used: dict[str, str]) -> list[Utterance]:
    """One dialogue's turns, with their times and in order. `used` has the field of each role."""
    source.report.fields |= used
    turns = with_times(source, timed, (used.get("start", ""), used.get("end", "")))
    if "speaker" not in used:
        doubt_unused_speakers(source, [turn.fields for turn in turns])
    return in_spoken_order(turns)


def spent_fields(used: dict[str, str]) -> set[str]:
    """The fields that an utterance holds in another form. Labels and dates stay as they came, too."""
    timed = {used[role] for role in ("start", "end") if _OFFSET.match(used.get(role, ""))}
    return timed | {used[role] for role in ("text", "speaker", "dialogue") if role in used}


def other_fields(record: Json, spent: Container[str | None]) -> Json:
    """A record's own data. Lists of records are not: they are messages, parses or a program's internals."""
    fields = {}
    for key, value in record.items():
        nested = isinstance(value, list) and value and isinstance(value[0], dict | list)
        if not (nested or key in spent or key in _INTERNALS):
            fields[json_ready(key)] = other_fields(value, ()) if type(value) is dict else json_ready(value)
    return fields


def doubt_unused_speakers(source: Source, records: Sequence[Json]) -> None:
    """Name a field that is called like speakers, or whose few short values take turns."""
    for key in records[0] if records and "speakers" not in source.warned else ():
        values = [str(record.get(key) or "") for record in records[:100]]
        changes = sum(map(str.__ne__, values, values[1:]))
        few = 1 < len(set(values)) <= min(changes / 2 + 0.5, 10) and all(0 < len(x) < 40 for x in values)
        coded = key == "group" or "label" in find_keys((key,), Columns())
        if _LIKE_SPEAKERS.search(key) or (few and not coded and isinstance(records[0][key], str)):
            source.doubt(
                "speakers", f"no speakers were found; if {key!r} holds them, use --speaker-column {key!r}"
            )
