"""Plain text: `Name: speech` lines, or names as headings (Otter, Teams, Zoom), with or without times."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..doc.speakers import is_name, split_speakers
from ..records import Dialogue, Utterance
from .cues import ends_sentence, join_cues
from .noises import drop_noises
from .source import MAX_UTTERANCE_CHARS, Source
from .titles import count_title_lines, is_boilerplate
from .topics import Opened, find_topics
from .values import seconds

_TIME = r"\d{1,3}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,3})?"
_DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4},?[ T]"
_SPAN = (
    rf"(?:{_DATE})?(?P<start>{_TIME})(?: ?[AaPp][Mm]\b)?(?: ?(?:-->|[-–]|,(?=\d+:\d+:)) ?(?P<end>{_TIME}))?"
)
_STAMP = rf"(?P<bracket>[\[(])?{_SPAN}(?(bracket)[\])])"
_LEADING_STAMP = re.compile(rf"{_STAMP}(?:\s+[-–|]\s+|:?\s+|:?$|(?<=\]))")
_NAME_AND_STAMP = re.compile(
    rf"(?P<name>[^\s:?!][^:?!]{{0,59}}?)(?P<gap>(?P<wide> {{2,9}})|:?[ \t]{{1,9}}(?:[-–|•] )?|(?=[\[(]))"
    rf"{_STAMP}(?P<after>:(?!\d)|$|\t|  |(?<=[\])]) |(?(wide) ?(?![\d:])|(?!)))"
)
_INNER_STAMP = re.compile(
    r"\[\d\d?:\d\d(?::\d\d)?(?:\.\d{1,3})?\]|\(\d\d:\d\d(?::\d\d)?\)|#\d\d:\d\d:\d\d-\d#"
)
_DECORATED_NAME = re.compile(r"(?:>>+ ?|[-*•] )?(?:\*\*([^*]{1,60})\*\*)?")
_BRACKETED_NAME = re.compile(r"[\[<]([^\[\]<>]{1,40})[\]>](:?)(?: |$)")
_CHAT_ADDRESS = re.compile(r"From {1,2}(.{1,60}?)(?: {1,2}[Tt]o {1,2}[^:]{1,60})?(?=:)")
_NAME_WITHOUT_COLON = re.compile(r"([QA])\.\s+|([^\W\d][\w. -]{0,29})\t+(?!\d+:\d)")
_HAS_TIME = re.compile(r"\d:\d")
_TIME_WORD = re.compile(
    r"\b(?:at|by|around|about|until|till|before|after|maybe|today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day|20\d\d)$|,$",
    re.I,
)
_BARE_NAME = re.compile(r"[^\W\d_][\w'’.,() -]{0,39}(?<![.,-])")
_REPLY = re.compile(
    r"(?:right|sure|thanks|thank|hello|hi|hey|bye|good|great|sorry|oh|uh|um|mm|hmm|mhm|yep|nope|wow|exactly)\b",
    re.I,
)


Opening = tuple[str | None, int]


@dataclass(slots=True)
class Line:
    text: str
    opens_paragraph: bool
    width: int
    start: float | None = None
    end: float | None = None
    name: str | None = None


def read_plain(source: Source) -> Iterator[Dialogue]:
    lines = _lines(source)
    _take_leading_stamps(lines)
    _add_colons(lines)
    openings = _without_topics(lines, _openings(lines))
    texts = [line.text for line in lines]
    # A heading is a name with nothing after it. Where speech stands under headings, a colon in it is speech.
    headings = {
        index: name for index, (name, offset) in enumerate(openings) if name and offset == len(texts[index])
    }
    inline = Counter(name for index, (name, _) in enumerate(openings) if name and index not in headings)
    recurring = sum(count for count in inline.values() if count > 1)
    if not headings and recurring < len(lines) / 4:
        headings = {index: texts[index] for index in _bare_names(lines)}
    heading_speech = sum(
        lines[index].start is not None or not any(name for name, _ in openings[index + 1 : index + 2])
        for index in headings
    )
    by_headings = heading_speech > max(recurring, inline.total() / 3)
    speakers = set(headings.values())
    for index, (line, (name, offset)) in enumerate(zip(lines, openings)):
        if index in headings and (
            by_headings or name in inline or line.text.istitle() or line.text.isupper()
        ):
            line.name, line.text = headings[index], ""
        elif name and index not in headings and (not by_headings or _opens_turn(line, name, speakers)):
            line.name, line.text = name, line.text[offset:]
    titles = count_title_lines(texts, [line.name for line in lines], [line.opens_paragraph for line in lines])
    spoken = list(_speech(lines[titles:], named_lines=bool(inline) and not by_headings))
    if by_headings or (not inline and sum(line.start is not None for line in spoken) > 1):
        turns = join_cues((line.name, line.text, line.start, line.end) for line in spoken)
    else:
        turns = [
            Utterance(line.name, line.text, times=[] if line.start is None else [(0, line.start, line.end)])
            for line in spoken
        ]
    yield Dialogue(source.stem, turns)


def _opens_turn(line: Line, name: str, speakers: set[str]) -> bool:
    """Whether `Name: speech` is a turn of its own in a file of headings."""
    return name in speakers or line.start is not None or (line.opens_paragraph and name.istitle())


def _lines(source: Source) -> list[Line]:
    lines, opens_paragraph = [], True
    for number, raw in enumerate(source.text().split("\n"), 1):
        text = raw.strip().lstrip("\u200e")
        if text.startswith("#") and _HAS_TIME.search(text):
            text = text.strip("#* ")
        if len(text) > MAX_UTTERANCE_CHARS:
            raise source.too_long(f"line {number}")
        if text and not is_boilerplate(text):
            if text[0] in ">-*•" and (mark := _DECORATED_NAME.match(text)):
                text = (mark[1] or "") + text[mark.end() :] if ":" in text[:80] or mark[1] else text
            lines.append(
                Line(text.replace("\xa0", " ").replace("\u202f", " "), opens_paragraph, len(raw.rstrip()))
            )
        opens_paragraph = not text
    return lines


def _take_leading_stamps(lines: list[Line]) -> None:
    """A bare "9:30" that opens a line is speech, unless this file's lines or turns open with times."""
    stamps = [(line, stamp) for line in lines if (stamp := _LEADING_STAMP.match(line.text))]
    habitual = len(stamps) > max(1, len(lines) / 4)
    alone = sum(stamp.end() == len(line.text) for line, stamp in stamps)
    rests = split_speakers([line.text[stamp.end() :] for line, stamp in stamps])
    for (line, stamp), (name, _) in zip(stamps, rests):
        rest = line.text[stamp.end() :]
        heading = not rest and (alone > 2 or (line.opens_paragraph and line is not lines[0]))
        if (
            habitual
            or heading
            or stamp["bracket"]
            or stamp["start"].count(":") == 2
            or (name and name[0].isupper())
        ):
            line.text, line.start, line.end = rest.lstrip(), seconds(stamp["start"]), seconds(stamp["end"])
            if address := _CHAT_ADDRESS.match(line.text):
                line.text = address[1] + line.text[address.end() :]


def _add_colons(lines: list[Line]) -> None:
    """Where many lines set a name off with a tab, or open with a deposition's "Q." and "A.", read a colon."""
    marked = [(line, found) for line in lines if (found := _NAME_WITHOUT_COLON.match(line.text))]
    if len(marked) > max(1, len(lines) / 3):
        for line, found in marked:
            line.text = f"{found[1] or found[2]}: {line.text[found.end() :]}"


def _openings(lines: list[Line]) -> list[Opening]:
    """For each line, the name that opens it and where its speech begins. Times beside names are taken."""
    stamped = {
        index: found
        for index, line in enumerate(lines)
        if _HAS_TIME.search(line.text, 0, 90) and (found := _NAME_AND_STAMP.match(line.text))
    }
    bracketed = {
        index: found
        for index, line in enumerate(lines)
        if line.text.startswith(("[", "<")) and (found := _BRACKETED_NAME.match(line.text))
    }
    openings = split_speakers([line.text for line in lines])
    if len(bracketed) > len(lines) / 3:
        for index, found in bracketed.items():
            if (
                found.end() < len(found.string)
                and drop_noises(f"[{found[1].lower()}]")
                and not openings[index][0]
            ):
                openings[index] = (found[1], found.end())
    for index, found in bracketed.items():
        if found[2]:
            openings[index] = (found[1], found.end())
    counts = Counter(found["name"] for found in stamped.values())
    habitual = len(stamped) > max(1, sum(name is not None for name, _ in openings) / 2)
    for index, found in stamped.items():
        name, gap = found["name"].strip("[] "), found["gap"]
        # "Ann: 9:30" and "Around 9:30" are speech. "Ann: (9:30)" and "Ann  9:30" are not.
        marked = found["bracket"] or found["after"] == ":" or (gap.strip() == "" and gap != " ")
        marked = marked or found["start"].count(":") == 2
        titled = habitual and not gap.startswith(":") and (name.istitle() or counts[found["name"]] > 1)
        recurs = counts[found["name"]] > 1 or bool(marked and habitual)
        if (marked or titled) and is_name(name, recurs=recurs) and not _TIME_WORD.search(name):
            openings[index] = (name, found.end())
            lines[index].start, lines[index].end = seconds(found["start"]), seconds(found["end"])
    return openings


def _without_topics(lines: list[Line], openings: list[Opening]) -> list[Opening]:
    topics = find_topics([
        Opened(name, line.text[offset:], line.start is not None, line.opens_paragraph)
        for line, (name, offset) in zip(lines, openings)
    ])  # fmt: skip
    return [(None, 0) if name in topics else (name, offset) for name, offset in openings]


def _bare_names(lines: list[Line]) -> list[int]:
    """The lines that hold only a name, in a file where most speech stands under one."""
    fits = [_BARE_NAME.fullmatch(line.text) is not None and not _REPLY.match(line.text) for line in lines]
    fitting = [index for index, fit in enumerate(fits[:-1]) if fit and not fits[index + 1]]
    counts = Counter(lines[index].text for index in fitting)
    names = {text for text in counts if is_name(text, recurs=False)}
    found = []
    for index in fitting:
        line = lines[index]
        timed = (
            line.start is not None or not lines[index + 1].text or (index > 0 and not lines[index - 1].text)
        )
        heads = timed or (line.opens_paragraph and not lines[index + 1].opens_paragraph)
        titled = not any(word.islower() for word in line.text.split()[:: line.text.count(" ") or 1])
        recurs = counts[line.text] > 1
        if line.text in names and ((heads and (titled or recurs)) or (titled and recurs)):
            found.append(index)
    distinct = {lines[index].text for index in found}
    return found if len(distinct) > 1 and found[0] < 20 and len(found) > len(lines) / 12 else []


def _speech(lines: list[Line], named_lines: bool) -> Iterator[Line]:
    """Give each line its speaker and time, drop noises, and undo hard wrapping."""
    wrapped_at = _wrapped_at(lines)
    speaker: str | None = None
    timing: Line | None = None
    before: Line | None = None
    kept: list[tuple[Line, list[str]]] = []
    for line in lines:
        speaker = line.name or speaker
        timing = line if line.start is not None else timing
        text = _INNER_STAMP.sub(" ", line.text) if ":" in line.text else line.text
        text = drop_noises(text)
        if text and before and not (line.name or line.opens_paragraph or timing):
            full = wrapped_at and before.width >= 0.7 * wrapped_at
            if (full or named_lines) and not ends_sentence(before.text):
                kept[-1][1].append(text)
                before = line
                continue
        if text:
            line.name = speaker
            if timing:
                line.start, line.end, timing = timing.start, timing.end, None
            kept.append((line, [text]))
        before = line if text else None
    for line, texts in kept:
        line.text = " ".join(texts)
        yield line


def _wrapped_at(lines: list[Line]) -> int:
    """The width at which the text was wrapped, or 0. In wrapped text, the next word would not have fitted."""
    width = max((line.width for line in lines if " " in line.text), default=0)
    if not 30 <= width <= 132:
        return 0
    full = [
        line.width + len(following.text.partition(" ")[0]) >= 0.9 * width
        for line, following in pairwise(lines)
        if not (following.opens_paragraph or following.name or ends_sentence(line.text))
    ]
    return width if len(full) > 1 and sum(full) > 0.8 * len(full) else 0
