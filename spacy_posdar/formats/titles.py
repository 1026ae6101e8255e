"""The block of titles and fields above a text's first turn."""

import re
from collections import Counter
from collections.abc import Container, Sequence

from .cues import ends_sentence

_FIELD = re.compile(
    r"(?:\w+ ){0,3}(?:title|date|time|duration|length|location|place|venue|subject|topic|project|file(?:name)?|"
    r"source|url|language|attendees|participants|speakers|present(?:er)?|record(?:ed|ing)|transcri\w+|exported|"
    r"created|generated|episode|meeting|interview(?:er|ee)?|narrator|session|summary|keywords)(?:\(?s\)?)?"
    r"(?: (?:id|no\.?|name|number|date|time|by|on|of \w+))?\s?:(?!\d)",
    re.I,
)
_SPOKEN_WORD = re.compile(
    r"\b(?:i|you|we|my|it|hi|hello|hey|ok|okay|yeah|yes|no|so|um|uh|thanks|welcome|good)\b(?!\.)", re.I
)
_MOST_LINES = 200


def is_title(text: str) -> bool:
    """Whether nothing in `text` sounds spoken."""
    initials = [word[0] for word in text.split()]
    shortened = text.endswith(("a.m.", "p.m.", "Jr.", "Inc."))
    spoken = (ends_sentence(text) and not shortened) or _SPOKEN_WORD.search(text.replace("US", ""))
    return not (
        spoken or len(initials) > 25 or (initials and initials[0].islower() and not text.startswith("http"))
    )


def is_field(text: str) -> bool:
    """Whether `text` is like "Date: 3 March"."""
    key = _FIELD.match(text)
    return key is not None and is_title(text[key.end() :])


def count_header_lines(lines: Sequence[tuple[str, str | None, bool]], listed: Container[str | None]) -> int:
    """Of (text, name, whether it opens a paragraph), those above the talk. What might be speech is not counted."""
    counts = Counter(name for _, name, _ in lines)
    count, in_fields = 0, False
    for at, (text, name, opens_paragraph) in enumerate(lines[:_MOST_LINES]):
        below, below_name, below_opens = lines[at + 1] if at + 1 < len(lines) else ("", None, True)
        value = text.partition(":")[2] if name else text
        in_fields &= not opens_paragraph
        if name and name in listed:
            break
        if (
            is_field(text)
            and (not name or counts[name] == 1 or (len(value.split()) > 1 and value.istitle()))
            and (value.strip() or counts[name] == 1)
        ):
            count, in_fields = at + 1, True
        elif name and (counts[name] > 1 or not value.strip() or not (is_title(value) or _FIELD.match(text))):
            break
        elif name:  # An unknown key is one only above a known field, or in a paragraph of them.
            count = at + 1 if in_fields and below_opens and below and is_title(value) else count
        elif not is_title(text) or (below[:1].islower() and not (below_opens or below_name)):
            break
        elif count == at:
            count += 1
    # Without a speaker below them, nothing shows where titles end.
    return count if any(name for _, name, _ in lines[count : count + 20]) else 0
