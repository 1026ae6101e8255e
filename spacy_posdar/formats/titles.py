"""The block of titles and fields above a text's first turn."""

import re
from collections import Counter
from collections.abc import Sequence

from .cues import ends_sentence

_FIELD = re.compile(
    r"(?:\w+ ){0,3}(?:(?P<person>interview(?:er|ee)|narrator|presenter|subject|speaker(?=\(?s))|title|date|time|"
    r"duration|length|location|place|venue|topic|project|file(?:name)?|source|url|language|attendee|participant"
    r"(?=s)|present|record(?:ed|ing)|transcri\w+|exported|created|generated|episode|meeting|interview|session|"
    r"summary|keyword)(?:\(?s\)?)?(?: (?:id|no\.?|name|number|by|on|of \w+))?\s?:(?!\d)",
    re.I,
)
_SPOKEN = re.compile(
    r"\b(?:i|you|we|my|it|hi|hello|hey|ok|okay|yeah|yes|so|um|uh|thanks|welcome|good)\b|[?!]", re.I
)
_MOST_LINES = 200


def is_title(text: str) -> bool:
    """Whether nothing in `text` sounds spoken."""
    lower_case = text[:1].islower() and not text.startswith("http")
    return not (lower_case or ends_sentence(text) or _SPOKEN.search(text) or text.count(" ") > 25)


def is_field(text: str) -> bool:
    """Whether `text` is like "Date: 3 March". After a word for a person, only names are no speech."""
    if not (key := _FIELD.match(text)) or _SPOKEN.search(value := text[key.end() :].strip()):
        return False
    lower_case = [word for word in value.split() if word.islower() and len(word) > 3]
    if key["person"]:
        return " " in value and not lower_case and not (ends_sentence(value) and "," not in value)
    return not (lower_case and ends_sentence(value))


def count_header_lines(lines: Sequence[tuple[str, str | None, bool]]) -> int:
    """Of (text, name, whether it opens a paragraph), the lines above the talk."""
    counts = Counter(name for _, name, _ in lines if name)
    top: list[str] = []
    fields = []
    for text, name, _ in lines[:_MOST_LINES]:
        if is_field(text):
            fields.append(len(top))
        elif name and (counts[name] > 1 or _SPOKEN.search(text) or not text.partition(":")[2]):
            break
        top.append(text)
    # Whatever stands above two fields is header too. Above one, it must look like a title.
    count = fields[-1] + 1 if len(fields) > 1 else 0
    for at, (text, name, _) in enumerate(lines[count : len(top)], count):
        in_block = (
            len(fields) > 0
            and fields[-1] < at
            and not any(line[2] for line in lines[fields[-1] + 1 : at + 1])
        )
        set_apart = in_block and any(line[2] for line in lines[at + 1 : len(top) + 1])
        runs_on = any(
            below[:1].islower() and not (named or opens) for below, named, opens in lines[at + 1 : at + 2]
        )
        if not (at in fields or (is_title(text) and (set_apart or not (name or runs_on)))):
            break
        count += 1
    # Without a speaker below them, nothing shows where titles end.
    return count if any(name for _, name, _ in lines[count : count + 20]) else 0
