"""Any other text: `Name: speech` lines, or names above their speech, with or without times."""

import re
from collections.abc import Container, Iterator
from itertools import pairwise

from ..doc.speakers import NOBODY
from ..records import Utterance
from .cues import ends_sentence, join_cues
from .noises import drop_noises
from .openings import doubt_lone_names, take_names, take_stamps
from .source import MAX_UTTERANCE_CHARS, Source
from .times import with_times
from .titles import Line, is_title, without_headers

_INNER_STAMP = re.compile(
    r"[\[(]\d\d?:\d\d:\d\d(?:\.\d+)?[\])]|#\d\d:\d\d:\d\d-\d#|(\[\d\d?:\d\d(?:\.\d+)?\])"
)


def read_lines(source: Source, texts: list[str], headings: Container[int], may_wrap: bool) -> list[Utterance]:
    """The turns in a file's lines. `headings` are the numbers of those that the file marks as such."""
    lines = []
    for number, (above, raw) in enumerate(zip(["", *texts], texts), 1):
        if len(raw) > MAX_UTTERANCE_CHARS:
            raise source.too_long(f"line {number}")
        if text := raw.strip():
            width = len(raw) * may_wrap
            lines.append(Line(number, text, text, not above.strip(), number in headings, width))
    lines = take_stamps(lines)
    by_headings = take_names(source, lines)
    lines = [*without_headers(source, lines)]
    if lines and not by_headings:
        named = [(line.name, line.number) for line in lines if line.name and line.text and not line.start]
        top = lines[0]
        doubt_lone_names(source, named, not top.name or (top.whole.istitle() and is_title(top.text)))
    inline = not by_headings and any(line.name for line in lines)
    turns = _timed_turns(source, [*_speech(source, lines, inline)])
    if by_headings or (not inline and sum(bool(turn.times) for turn in turns) > 1):
        return join_cues((turn.speaker, turn.text, turn.start, turn.end) for turn in turns)
    return turns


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
    cut_short = False
    kept: list[tuple[Line, list[str]]] = []
    for line in lines:
        speaker = None if line.name == NOBODY or (line.heading and not line.name) else line.name or speaker
        timing = line if line.start else timing
        text = " ".join(_INNER_STAMP.sub(drop_stamp, line.text).split())
        text = drop_noises(source, line.number, text, described=text.isupper() and text == line.whole)
        follows = not (line.name or line.opens_paragraph or timing)
        if text and follows and cut_short:
            kept[-1][1].append(text)
        elif text:
            line.name = speaker
            if timing:
                line.start, line.end, timing = timing.start, timing.end, None
            kept.append((line, [text]))
        full = line.width and (inline or 0 < 0.7 * wrapped_at <= line.width)
        cut_short = bool(text and full and not ends_sentence(line.text))
    for line, texts in kept:
        line.text = " ".join(texts)
        yield line


def _timed_turns(source: Source, lines: list[Line]) -> list[Utterance]:
    written = [(Utterance(x.name, x.text), x.start, x.end, f"line {x.number}") for x in lines]
    turns = with_times(source, written, in_order=True)
    timed = [(line, turn.start) for line, turn in zip(lines, turns) if turn.start is not None]
    if timed and all(len(str(line.start)) < 6 and 6 * 60 <= start < 24 * 60 for line, start in timed):
        cause = f"{timed[0][0].start} is read as minutes and seconds; write a time of day with seconds, or AM or PM"
        source.doubt("time", cause, f"line {timed[0][0].number}")
    return turns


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
