"""The names and times that open the lines of a text, in the layouts that only a whole file shows."""

import re
from collections import Counter
from collections.abc import Collection, Container, Sequence
from itertools import pairwise

from ..doc.speakers import STAMP, is_name, is_role, named_among, split_speakers
from .cues import ends_sentence
from .noises import is_sound
from .source import Source
from .titles import Line, is_field, is_title
from .values import seconds

Openings = dict[int, tuple[str, int]]  # by a line's index: its name, and where its speech begins
_AMOUNT = r"\d+ (?:h[eou]{1,2}r|Stund|[Mm]inut|[Ss]e[ckg][ou]nd)[a-z]{0,2}"
SPELLED_TIME = rf"{_AMOUNT}(?: {_AMOUNT}){{0,2}}"
_STAMP = re.compile(STAMP)
_LEADING_STAMP = re.compile(rf"@?{STAMP}(?:\s+[-–|]\s+|:?\s+|:?$|(?<=\]))")
_NAME_AND_STAMP = re.compile(
    r"(?P<name>[^\s:?!][^:?!]{0,59}?)(?<![, ])(?<! 20\d\d)(?<![nsi]day)(?<!turday)"  # and no date
    r"(?:(?P<wide> {2,9}|\t)| (?:[-–—|•] (?:(?:To|Yester)day at )?)?|(?=[\[(]))"
    rf"(?:{STAMP}(?:$|\t|  |(?<=[\])]) |(?(wide) ?(?![\d:])|(?P<loose> )))|(?P<spelled>{SPELLED_TIME})$)"
)
_HAS_TIME = re.compile(rf"\d:\d|{SPELLED_TIME}")
_NO_COLON = re.compile(
    r"([QA])\.\s+|(?:\d+\.?\t)?([^\W\d][\w. -]{0,29})\t+(?!\d+:\d)|[\[<]([^\[\]<>]{1,40})[\]>] "
    r"|\(((?i:speaker) \S{1,3})\) "
)
_BARE_NAME = re.compile(
    r"(?!(?i:right|sure|thanks?|hello|hi|hey|bye|good|great|sorry|oh|u[hm]|h?mm|yep|nope|wow)\b)"
    r"[^\W\d_][\w'’., -]{0,39}(?<![.,-])(?: ?\([^()]{1,60}\))?"
)


def take_stamps(lines: list[Line]) -> list[Line]:
    """Move the time that opens a line out of its text. One on a line of its own goes to the next."""
    found = {at: stamp for at, line in enumerate(lines) if (stamp := _LEADING_STAMP.match(line.text))}
    habitual = _are_times(found, lines)
    for at, stamp in found.items():
        line = lines[at]
        heads = line.heading or (
            line.opens_paragraph and any(not x.opens_paragraph for x in lines[at + 1 : at + 2])
        )
        if habitual or _is_marked(stamp) or (heads and at and stamp.end() == len(line.text)):
            line.text, line.start, line.end = line.text[stamp.end() :].lstrip(), stamp["start"], stamp["end"]
    for line, below in pairwise(lines):
        if not line.text and not below.start:
            below.start, below.end = line.start, line.end
            below.opens_paragraph |= line.opens_paragraph
    return [line for line in lines if line.text]


def take_names(source: Source, lines: list[Line]) -> bool:
    """Move each line's name out of its text. Returns whether names stand above their speech."""
    openings = split_speakers([line.text for line in lines], source.speakers)
    found = {at: (name, offset) for at, (name, offset) in enumerate(openings) if name}
    stamped = _names_before_times(source, lines, found)
    found = _names_without_colons(source, lines) | found | stamped
    inline = Counter(name for at, (name, offset) in found.items() if offset < len(lines[at].text))
    recurring = sum(count for count in inline.values() if count > 1)
    if recurring < len(lines) / 4 and not stamped:
        found = {at: (lines[at].text, len(lines[at].text)) for at in _bare_names(source, lines)} | found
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


def doubt_lone_names(source: Source, named: Sequence[tuple[str, int]], opens_unnamed: bool) -> None:
    """Beside regular speakers, or none, a name that opens one line may be a topic. `named` has line numbers."""
    counts = Counter(name for name, _ in named)
    regular = {name for name in counts if counts[name] > 1 or is_role(name)}
    lone = [(name, number) for name, number in named if name not in regular]
    if lone and not source.speakers and (len(regular) > 1 or (opens_unnamed and len(lone) == 1)):
        names = ", ".join(repr(name) for name, _ in lone[:5])
        cause = f"{names}: read as a speaker, but opens only one line; list the speakers with --speakers"
        source.doubt("names", cause, f"line {lone[0][1]}")


def _are_answers(places: Collection[int], lines: list[Line]) -> bool:
    return len(places) > 2 and all(lines[at - 1].text.endswith("?") for at in places if at)


def _are_times(found: dict[int, re.Match[str]], lines: list[Line]) -> bool:
    """A bare "9:30" is speech, unless most lines have one or they count up through the file."""
    starts = [seconds(stamp["start"]) or 0 for stamp in found.values() if stamp["start"]]
    said = all(x.string[x.end() :][:1].islower() and ends_sentence(x.string) for x in found.values())
    if len(starts) < 2 or len(starts) > 0.6 * len(lines):
        return len(starts) > 1 and not (said and starts[0] >= 60)
    alone = [at for at, stamp in found.items() if stamp.end() == len(lines[at].text)]
    rising = sum(earlier > later for earlier, later in pairwise(starts)) <= len(starts) / 10
    return rising and (starts[0] < 60 or ((0 in alone or len(alone) > 2) and not _are_answers(alone, lines)))


def _is_marked(stamp: re.Match[str]) -> bool:
    """Whether a time is written as nobody says it."""
    colons = stamp["start"].count(":")  # "(2s)" may be a pause.
    return bool((stamp["bracket"] and colons) or stamp["end"] or colons == 2 or stamp[0][0] == "@")


def _names_before_times(source: Source, lines: list[Line], named: Container[int]) -> Openings:
    """As in "Ann  0:04" and Teams' "Ann 0 minutes 4 seconds"."""
    heads = (at for at, line in enumerate(lines) if at not in named and _HAS_TIME.search(line.text, 0, 90))
    found = {at: match for at in heads if (match := _NAME_AND_STAMP.match(lines[at].text))}
    if sum(bool(match["loose"]) for match in found.values()) <= max(2, len(found) / 2):
        found = {at: match for at, match in found.items() if not match["loose"]}  # "At 9:30 we open."
    sure = [match["name"] for match in found.values() if (match["spelled"] or "").count(" ") > 1]
    if len(sure) > 1:  # "Roughly 5 minutes" is speech.
        people = {*sure} | {x["name"] for x in found.values() if x["name"].istitle() and " " in x["name"]}
        found = {at: match for at, match in found.items() if match["name"] in people}
        marked = {at for at, match in found.items() if match["spelled"]}
    else:
        found = {at: match for at, match in found.items() if match["start"]}
        marked = {at for at, match in found.items() if match["wide"] or _is_marked(match)}
    set_off = sum(bool(match["wide"] or match["bracket"]) for match in found.values())
    habitual = set_off < len(found) / 2 and _are_times(found, lines)
    labels = {at: found[at]["name"].strip("[] ") for at in (found if habitual else marked)}
    # Where several lines are like this, one showing of a name is as good as two.
    counts = Counter([*labels.values()] * (2 if len(marked) > 1 else 1))
    names = named_among(counts, source.speakers) if len(labels) > len(lines) / 50 else set()
    taken = {at: (name, found[at].end()) for at, name in labels.items() if name in names}
    for at in taken:
        lines[at].start = found[at]["spelled"] or lines[at].start
    return taken


def _names_without_colons(source: Source, lines: list[Line]) -> Openings:
    """Where many lines set a name off with a tab or brackets, or open with a deposition's "Q." and "A."."""
    matches = ((at, _NO_COLON.match(line.text)) for at, line in enumerate(lines))
    found = {at: (match[match.lastindex or 0].strip(), match.end()) for at, match in matches if match}
    counts = Counter(name for name, _ in found.values() if not is_sound(name))
    share = 0.1 if 2 * len(counts) <= counts.total() else 1 / 3  # Fewer lines do where the names come back.
    habitual = len(counts) > 1 and counts.total() > share * len(lines)
    names = named_among(counts, source.speakers) if habitual or source.speakers else set()
    return {at: opening for at, opening in found.items() if opening[0] in names}


def _bare_names(source: Source, lines: list[Line]) -> set[int]:
    """Names on lines of their own. The talk must open with one, or they may be one-word answers."""
    found = {at: line for at, line in enumerate(lines[:-1]) if _BARE_NAME.fullmatch(line.text)}
    counts = Counter(line.text for line in found.values())
    if source.speakers:
        listed = named_among(counts, source.speakers)
        return {at for at, line in found.items() if line.text in listed}
    timed = {at for at, line in found.items() if line.start and not lines[at + 1].start}
    taken: set[int] = set()
    for at, line in found.items():
        below, words = lines[at + 1], line.text.split()
        heads = bool(line.heading or below.start or (line.opens_paragraph and not below.opens_paragraph))
        titled = not (words[0].islower() or words[-1].islower())
        signs = heads + titled + (titled and len(words) == 2) + (counts[line.text] > 1)
        has_speech = at + 1 not in found or counts[below.text] < counts[line.text]
        fits = at in timed or (signs > 1 and has_speech)
        if fits and at - 1 not in taken and is_name(line.text, recurs=at in timed):
            taken.add(at)
    if len(taken) <= max(1, len(lines) / 20):
        return set()
    first, names = min(taken), {lines[at].text for at in taken}
    opens = all(is_title(line.text) or is_field(line.text) or line.heading for line in lines[:first])
    topics = lines[first].heading and len(names) == len(taken)
    take_turns = opens and len(names) > 1 and not topics and not _are_answers(taken, lines)
    return taken if take_turns or len(timed & taken) > len(taken) / 2 else set()
