"""Any other text: `Name: speech` lines, or names above their speech, with or without times."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..doc.speakers import NOBODY, STAMP, is_name, is_role, named_among, split_speakers
from ..records import Utterance
from .cues import ends_sentence, join_cues
from .names import doubt_lone_names
from .noises import drop_noises, is_sound
from .source import MAX_UTTERANCE_CHARS, Source
from .times import add_times
from .titles import count_header_lines, is_field, is_title
from .values import seconds

Openings = dict[int, tuple[str, int]]  # by a line's index: its name, and where its speech begins
SPELLED_TIME = r"(?:\d+ hours?(?: \d+ minutes?)?|\d+ minutes?)(?: \d+ seconds?)?"
_STAMP = re.compile(STAMP)
_LEADING_STAMP = re.compile(rf"@?{STAMP}(?:\s+[-–|]\s+|:?\s+|:?$|(?<=\]))")
_NAME_AND_STAMP = re.compile(
    rf"(?P<name>[^\s:?!][^:?!]{{0,59}}?)(?:(?P<wide> {{2,9}}|\t)| (?:[-–|•] )?|(?=[\[(]))"
    rf"(?:{STAMP}(?:$|\t|  |(?<=[\])]) |(?(wide) ?(?![\d:])|(?!)))|(?P<spelled>{SPELLED_TIME})$)"
)
_INNER_STAMP = re.compile(
    r"[\[(]\d\d?:\d\d:\d\d(?:\.\d+)?[\])]|#\d\d:\d\d:\d\d-\d#|(\[\d\d?:\d\d(?:\.\d+)?\])"
)
_NAME_WITHOUT_COLON = re.compile(
    r"([QA])\.\s+|([^\W\d][\w. -]{0,29})\t+(?!\d+:\d)|[\[<]([^\[\]<>]{1,40})[\]>] "
)
_HAS_TIME = re.compile(r"\d(?::\d| minute| hour)")
_DATE = re.compile(r"\d{4}$|,$|day$")
_BARE_NAME = re.compile(r"[^\W\d_][\w'’., -]{0,39}(?<![.,-])(?: ?\([^()]{1,60}\))?")
_REPLY = re.compile(
    r"(?:right|sure|thanks?|hello|hi|hey|bye|good|great|sorry|oh|u[hm]|h?mm|yep|nope|wow)\b", re.I
)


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


def read_lines(source: Source, texts: list[str], headings: Container[int], may_wrap: bool) -> list[Utterance]:
    """The turns in a file's lines. `headings` are the numbers of those that the file marks as such."""
    lines = []
    for number, (above, raw) in enumerate(zip(["", *texts], texts), 1):
        if len(raw) > MAX_UTTERANCE_CHARS:
            raise source.too_long(f"line {number}")
        if text := raw.strip():
            width = len(raw) * may_wrap
            lines.append(Line(number, text, text, not above.strip(), number in headings, width))
    lines = _take_leading_stamps(lines)
    by_headings = _take_names(source, lines)
    lines = [*_without_headers(source, lines)]
    if not by_headings:
        named = [(line.name, line.number) for line in lines if line.name and line.text and not line.start]
        doubt_lone_names(
            source,
            named,
            any(not line.name or (line.whole.istitle() and is_title(line.text)) for line in lines[:1]),
        )
    inline = not by_headings and any(line.name for line in lines)
    spoken = [*_speech(source, lines, inline)]
    turns = [Utterance(line.name, line.text) for line in spoken]
    _add_times(source, turns, spoken)
    if by_headings or (not inline and sum(bool(turn.times) for turn in turns) > 1):
        return join_cues((turn.speaker, turn.text, turn.start, turn.end) for turn in turns)
    return turns


def _are_answers(places: Collection[int], lines: list[Line]) -> bool:
    return len(places) > 2 and all(lines[at - 1].text.endswith("?") for at in places if at)


def _are_times(found: dict[int, re.Match[str]], lines: list[Line]) -> bool:
    """A bare "9:30" is speech, unless most lines have one or they count up through the file."""
    starts = [seconds(stamp["start"]) or 0 for stamp in found.values() if stamp["start"]]
    if len(starts) < 2 or len(starts) > 0.6 * len(lines):
        return len(starts) > 1
    alone = [at for at, stamp in found.items() if stamp.end() == len(lines[at].text)]
    rising = sum(earlier > later for earlier, later in pairwise(starts)) <= len(starts) / 10
    return rising and (starts[0] < 60 or ((0 in alone or len(alone) > 2) and not _are_answers(alone, lines)))


def _is_marked(stamp: re.Match[str]) -> bool:
    return bool(stamp["bracket"] or stamp["end"] or stamp["start"].count(":") == 2 or stamp[0][0] == "@")


def _take_leading_stamps(lines: list[Line]) -> list[Line]:
    """A time on a line of its own goes to the next line."""
    found = {at: stamp for at, line in enumerate(lines) if (stamp := _LEADING_STAMP.match(line.text))}
    habitual = _are_times(found, lines)
    for at, stamp in found.items():
        line = lines[at]
        if habitual or _is_marked(stamp) or (line.heading and stamp.end() == len(line.text)):
            line.text, line.start, line.end = line.text[stamp.end() :].lstrip(), stamp["start"], stamp["end"]
    for line, below in pairwise(lines):
        if not line.text and not below.start:
            below.start, below.end = line.start, line.end
            below.opens_paragraph |= line.opens_paragraph
    return [line for line in lines if line.text]


def _take_names(source: Source, lines: list[Line]) -> bool:
    """Move each line's name out of its text. Returns whether names stand above their speech."""
    openings = split_speakers([line.text for line in lines], source.speakers)
    found = {at: (name, offset) for at, (name, offset) in enumerate(openings) if name}
    stamped = _names_before_times(source, lines, found)
    found = _names_without_colons(source, lines) | found | stamped
    inline = Counter(name for at, (name, offset) in found.items() if offset < len(lines[at].text))
    recurring = sum(count for count in inline.values() if count > 1)
    if recurring < len(lines) / 4 and not stamped:
        found = _bare_names(source, lines) | found
    above = Counter(name for at, (name, offset) in found.items() if offset == len(lines[at].text))
    by_headings = above.total() > max(recurring, inline.total() / 3)
    stamps = {at: _STAMP.search(lines[at].text, 0, offset) for at, (_, offset) in found.items()}
    timed = {at for at in found if stamps[at] or lines[at].text != lines[at].whole}
    # Where every regular speaker has a time or a line of their own, "Aspirin: Twice a day" has no speaker.
    strict = by_headings or (recurring and all(at in timed for at in found if inline[found[at][0]] > 1))
    for at, (name, offset) in found.items():
        line = lines[at]
        if offset == len(line.text):
            fits = by_headings or name in inline or name.istitle() or name.isupper()
        else:
            fits = not strict or name in above or inline[name] > 3 or is_role(name)
        if fits or at in timed or source.speakers:
            line.name, line.text = name, line.text[offset:]
            if stamp := stamps[at]:
                line.start, line.end = stamp["start"], stamp["end"]
    return by_headings


def _names_before_times(source: Source, lines: list[Line], named: Container[int]) -> Openings:
    """As in "Ann  0:04"."""
    heads = (at for at, line in enumerate(lines) if at not in named and _HAS_TIME.search(line.text, 0, 90))
    found = {at: match for at in heads if (match := _NAME_AND_STAMP.match(lines[at].text))}
    spelled = sum("second" in (match["spelled"] or "") for match in found.values()) > 1
    marked = {
        at
        for at, match in found.items()
        if (spelled if match["spelled"] else match["wide"] or _is_marked(match))
    }
    set_off = sum(bool(match["wide"] or match["bracket"]) for match in found.values())
    habitual = set_off < len(found) / 2 and _are_times(found, lines)
    labels = {
        at: match["name"].strip("[] ")
        for at, match in found.items()
        if at in marked or (habitual and match["start"])
    }
    # Where many lines are like this, one showing of a name is as good as two.
    counts = Counter([*labels.values()] * (2 if len(marked) > 1 else 1))
    names = named_among(counts, source.speakers) if len(labels) > len(lines) / 50 else set()
    taken = {
        at: (name, found[at].end()) for at, name in labels.items() if name in names and not _DATE.search(name)
    }
    for at in taken:
        lines[at].start = found[at]["spelled"] or lines[at].start
    return taken


def _names_without_colons(source: Source, lines: list[Line]) -> Openings:
    """Where many lines set a name off with a tab or brackets, or open with a deposition's "Q." and "A."."""
    matches = ((at, _NAME_WITHOUT_COLON.match(line.text)) for at, line in enumerate(lines))
    found = {at: (match[match.lastindex or 0].strip(), match.end()) for at, match in matches if match}
    counts = Counter(name for name, _ in found.values() if not is_sound(name))
    habitual = len(counts) > 1 and counts.total() > len(lines) / (
        3 if len(counts) > counts.total() / 2 else 10
    )
    names = named_among(counts, source.speakers) if habitual or source.speakers else set()
    return {at: opening for at, opening in found.items() if opening[0] in names}


def _bare_names(source: Source, lines: list[Line]) -> Openings:
    """Names on lines of their own. The talk must open with one, or they may be one-word answers."""
    found = {
        at: line
        for at, line in enumerate(lines[:-1])
        if _BARE_NAME.fullmatch(line.text) and not _REPLY.match(line.text)
    }
    counts = Counter(line.text for line in found.values())
    if source.speakers:
        names = named_among(counts, source.speakers)
        return {at: (line.text, len(line.text)) for at, line in found.items() if line.text in names}
    timed = {at for at, line in found.items() if line.start and not lines[at + 1].start}
    taken: Openings = {}
    for at, line in found.items():
        below, words, recurs = lines[at + 1], line.text.split(), counts[line.text] > 1
        heads = line.heading or below.start or (line.opens_paragraph and not below.opens_paragraph)
        titled = not (words[0].islower() or words[-1].islower())
        signs = [heads, titled, recurs, titled and len(words) == 2, at in timed, at in timed]
        has_speech = at in timed or at + 1 not in found or counts[below.text] < counts[line.text]
        if (
            has_speech
            and at - 1 not in taken
            and sum(map(bool, signs)) > 1
            and is_name(line.text, recurs=at in timed)
        ):
            taken[at] = (line.text, len(line.text))
    if len(taken) <= max(1, len(lines) / 20):
        return {}
    opens = all(is_title(line.text) or is_field(line.text) or line.heading for line in lines[: min(taken)])
    take_turns = 1 < len({*taken.values()}) < len(taken) + (not lines[min(taken)].heading)
    return (
        taken
        if len(timed & taken.keys()) > len(taken) / 2
        or (opens and take_turns and not _are_answers(taken, lines))
        else {}
    )


def _without_headers(source: Source, lines: list[Line]) -> Iterator[Line]:
    """Pass over the block above the first turn, each heading, and the fields just below a heading."""
    header = count_header_lines([(line.whole, line.name, line.opens_paragraph) for line in lines])
    if source.speakers:
        header = next((at for at, line in enumerate(lines[:header]) if line.name), header)
    elif any(ends_sentence(line.whole) for line in lines[:header]):
        source.doubt(
            "header", "set aside as a header; see posdar inspect", f"lines 1 to {lines[header - 1].number}"
        )
    under_heading = False
    for at, line in enumerate(lines):
        field = under_heading and is_field(line.whole) and not (source.speakers and line.name)
        under_heading = field or (line.heading and not line.name and not ends_sentence(line.text))
        if at < header or under_heading:
            source.set_aside(
                line.number, line.whole, "in the header" if at < header else "a heading or its field"
            )
        elif line.name and not line.text and (at + 1 == len(lines) or lines[at + 1].name):
            source.set_aside(line.number, line.whole, "a label without speech")
        else:
            yield line


def _speech(source: Source, lines: list[Line], inline: bool) -> Iterator[Line]:
    """Give each line its speaker and time, drop noises, and undo hard wrapping."""
    wrapped_at = _wrapped_at(lines)
    habitual = sum(len(_INNER_STAMP.findall(line.text)) for line in lines) > 2

    def drop_stamp(stamp: re.Match[str]) -> str:
        if stamp[1] and not habitual:
            return stamp[0]
        source.set_aside(line.number, stamp[0], "a time stamp")
        return " "

    speaker: str | None = None
    timing: Line | None = None
    before: Line | None = None
    kept: list[tuple[Line, list[str]]] = []
    for line in lines:
        speaker = None if line.name == NOBODY else line.name or speaker
        timing = line if line.start else timing
        text = drop_noises(
            source,
            line.number,
            " ".join(_INNER_STAMP.sub(drop_stamp, line.text).split()),
            line.text.isupper() and line.text == line.whole,
        )
        runs_on = before and not (line.name or line.opens_paragraph or timing or ends_sentence(before.text))
        if (
            text
            and before
            and before.width
            and runs_on
            and (inline or (wrapped_at and before.width >= 0.7 * wrapped_at))
        ):
            kept[-1][1].append(text)
        elif text:
            line.name = speaker
            if timing:
                line.start, line.end, timing = timing.start, timing.end, None
            kept.append((line, [text]))
        before = line if text else None
    for line, texts in kept:
        line.text = " ".join(texts)
        yield line


def _add_times(source: Source, turns: list[Utterance], lines: list[Line]) -> None:
    add_times(
        source,
        turns,
        [(line.start, line.end) for line in lines],
        lambda at: f"line {lines[at].number}",
        in_order=True,
    )
    timed = [(line, turn.start) for line, turn in zip(lines, turns) if turn.start is not None]
    if timed and all(len(str(line.start)) < 6 and 6 * 60 <= start < 24 * 60 for line, start in timed):
        cause = f"{timed[0][0].start} is read as minutes and seconds; write a time of day with seconds, or AM or PM"
        source.doubt("time", cause, f"line {timed[0][0].number}")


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
