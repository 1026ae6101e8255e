"""The titles, fields and headings of a text, which are no speech."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..doc.speakers import is_role
from .cues import ends_sentence
from .source import Source

_FIELD = re.compile(
    r"(?:\w+ ){0,3}(?:(?P<person>interview(?:er|ee)|respondent|narrator|presenter|subject|speaker(?=\(?s))|title|"
    r"date|time|duration|length|location|place|venue|topic|project|file(?:name)?|source|url|language|attendee|"
    r"participant(?=s)|present|record(?:ed|ing)|transcri\w+|exported|created|generated|episode|meeting|interview|"
    r"session|summary|keyword)(?:\(?s\)?)?(?: (?:id|no\.?|name|number|by|on|of \w+))?\s?:(?!\d)",
    re.I,
)
_SPOKEN = re.compile(
    r"\b(?:i|you|we|my|it|hi|hello|hey|ok|okay|yeah|yes|so|um|uh|thanks|welcome|good)\b|[?!]", re.I
)
_NUMBERED = re.compile(r"[^:\d]+:\s.{0,20}\d")
_MARKER = re.compile(r"[A-Z]\w+ \w+: \[\d+:[\d:]+\]")  # "Coffee break: [10:30]"
_MOST_LINES = 200


@dataclass(slots=True)
class Line:
    number: int
    whole: str
    text: str  # without the name and time
    opens_paragraph: bool
    heading: bool
    width: int  # 0 where lines are paragraphs
    start: str | None = None
    end: str | None = None
    name: str | None = None


def is_title(text: str) -> bool:
    """Whether nothing in `text` sounds spoken."""
    lower_case = text[:1].islower() and not re.match(r"http|\S+\.\w{3}$", text)
    return not (lower_case or ends_sentence(text) or _SPOKEN.search(text) or text.count(" ") > 25)


def is_field(text: str) -> bool:
    """Whether `text` is like "Date: 3 March". After a word for a person, only names are no speech."""
    if not (key := _FIELD.match(text)) or _SPOKEN.search(value := text[key.end() :].strip()):
        return False
    lower_case = [word for word in value.split() if word.islower() and len(word) > 3]
    if key["person"]:
        sentence = ends_sentence(value) and ("," not in value or any(map(str.islower, value.split())))
        return " " in value and not lower_case and not sentence
    return not (lower_case and ends_sentence(value))


def without_headers(source: Source, lines: list[Line]) -> Iterator[Line]:
    """Pass over the block above the first turn, each heading, and the fields just below a heading."""
    counts = Counter(line.name for line in lines if line.name)
    header = _count_header_lines(lines, counts)
    if source.speakers:
        header = next((at for at, line in enumerate(lines[:header]) if line.name), header)
    elif any(ends_sentence(line.whole) for line in lines[:header]):
        place = f"lines 1 to {lines[header - 1].number}"
        source.doubt("header", "set aside as a header; see posdar inspect", place)
    elif not header and _opens_with_title(lines, counts):
        header, cause = 1, "set aside as a title; if it is speech, list the speakers with --speakers"
        source.doubt("header", f"{lines[0].whole!r}: {cause}", f"line {lines[0].number}")
    under_heading = False
    for at, line in enumerate(lines):
        field = under_heading and (is_field(line.whole) or _names_a_speaker(line, counts))
        field = field and not (source.speakers and line.name)
        # Unless two people are named, a heading that is a sentence may be an interviewer's question.
        asks = ends_sentence(line.text) and (line.name or len(counts) < 2)
        speaks = line.name and (counts[line.name] > 1 or is_role(line.name) or _SPOKEN.search(line.text))
        stays = asks or speaks or not line.text or (line.name and source.speakers)
        under_heading = field or (line.heading and not stays)
        ends = at + 1 == len(lines) or lines[at + 1].name
        if at < header or under_heading:
            source.set_aside(line.number, line.whole, "in the header" if at < header else "a heading")
        elif (line.name and not line.text and ends) or (not line.name and _MARKER.fullmatch(line.text)):
            source.set_aside(line.number, line.whole, "a label without speech")
        else:
            yield line


def _opens_with_title(lines: Sequence[Line], counts: Counter[str]) -> bool:
    """As in "Weekly Sync: March Planning": set apart, addressed to nobody, and its name never returns."""
    if len(lines) < 3 or not (top := lines[0]).name or counts[top.name] > 1 or is_role(top.name):
        return False
    if top.start or top.heading or not (lines[1].opens_paragraph and top.text and is_title(top.text)):
        return False
    if {*top.text.split()} & {*" ".join(counts).split()}:
        return False
    apart = any(line.name and not line.opens_paragraph for line in lines)  # unlike the turns
    return (apart or top.name[-1].isdigit()) and (" " in top.name or (apart and top.text.istitle()))


def _names_a_speaker(line: Line, counts: Counter[str]) -> bool:
    """As in "Chair: Ann Lee", where Ann Lee or AL speaks."""
    name, _, short = line.text.rstrip(")").partition(" (")
    known = counts.keys() & {name, short, "".join(word[0] for word in name.split())}
    return bool(line.name and known and " " in name and is_title(line.text))


def _count_header_lines(lines: Sequence[Line], counts: Counter[str]) -> int:
    top = lines[:_MOST_LINES]
    fields = {at for at, line in enumerate(top) if is_field(line.whole)}
    # A paragraph with a line like "Datum: 4.6.2021" and no speech below it is fields, whatever their words.
    for first, stop in pairwise(at for at, line in enumerate(top) if line.opens_paragraph):
        block = dict(enumerate(top[first:stop], first))
        lone = {at: x for at, x in block.items() if counts[x.name or ""] < 2 and x.text and not x.start}
        quiet = (fields & block.keys()) | {at for at, line in lone.items() if is_title(line.text)}
        dated = [at for at, line in lone.items() if _NUMBERED.match(line.whole)]
        if dated and len(quiet) > 1 and quiet.issuperset(range(dated[-1], stop)):
            fields |= quiet
    for at, line in enumerate(top):
        talks = line.name and (counts[line.name] > 1 or _SPOKEN.search(line.whole) or not line.text)
        if talks and at not in fields:
            top, fields = top[:at], {field for field in fields if field < at}
            break
    # Whatever stands above two fields is header too. Above one, it must look like a title.
    count = max(fields) + 1 if len(fields) > 1 else 0
    for line, below in zip(top[count:], lines[count + 1 :]):
        runs_on = below.whole[:1].islower() and not (below.name or below.opens_paragraph or line.heading)
        if not (count in fields or (is_title(line.whole) and not (line.name or runs_on))):
            break
        count += 1
    # Without a speaker below them, nothing shows where titles end.
    return count if any(line.name for line in lines[count : count + 20]) else 0
