"""WebVTT, SRT and SBV, which differ too little to need a reader each."""

import re
from collections import Counter
from collections.abc import Iterator
from html import unescape
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from ..doc.speakers import named_among, split_speakers
from ..records import Dialogue
from .cues import CHANGE, Cue, ends_sentence, join_cues
from .languages import language_code
from .noises import drop_noises, is_sound
from .openings import doubt_lone_names
from .source import Source
from .values import clock_seconds

# Editors and translation programs leave spaces, other marks and minus signs in times.
_CLOCK = r"(?:(-?\d{1,4})(?:: ?|\.(?=\d\d\.\d\d,)))?(\d{1,2})(?:: ?|\.(?=\d\d,))(\d{1,2}(?:[.,:] ?\d{1,6})?)"
_ARROW = r"(?:[-–—]{1,3} ?>|→|(?<=\.\d{3}),)"
_TIMING = re.compile(rf"^[ \t]*{_CLOCK}[ \t]*{_ARROW}[ \t]*{_CLOCK}.*", re.M)
_BROKEN_TIMING = re.compile(r"^[ \t]*-?\d+[:.,;]\d[^\s>]{0,20}[ \t]*-->", re.M)
_LANGUAGE = re.compile(r"^(?:NOTE )?Language: *(\S+)", re.M | re.I)
_WEBEX_ID = re.compile(r'^\d+ "(.*)" \(\d+\)\n\Z', re.M)
_LINE_BREAK = re.compile(r"(?i:<br ?/?>|\[br\])|\\N")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_NOT_A_CUE = re.compile(r"\n*(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?(?![^\s>])([^<>]*)>")
_MARKUP = re.compile(
    r"<rt>[^<]*</rt>|</?(?:[vcibus]|em|strong|font|span|lang|ruby|rt)(?:[\s./][^<>]*)?>|<\d[\d:.]+>|"
    r"\{\\[^{}]*\}|\{/?[biu]\}|&(?:lrm|rlm);",
    re.I,
)
_ENTITY = re.compile(r"&#?\w{1,8};")
_CHANGE_MARK = re.compile(r"(?:^|\s)>>+|^[-–—](?![-–—\d])")
_SECOND_DASH = re.compile(r"(?<=[.?!]) [-–—] ?(?=[^\W\d])")
_SURE_NAME = re.compile(r"[\[(]((?i:speaker)[ _]?[\w?]{1,3})[\])]:?|\[([^\[\]]{1,40})\]:|(Speaker \d{1,3})$")
_ENCLOSED = re.compile(r"[\[(]([^\[\]()]{1,40})[\])]")
_MANNER = re.compile(r"\w{4,}ing|\w{4,}ly")  # [Whispering], [Softly]


class _Block(NamedTuple):
    start: float
    end: float
    lines: list[tuple[str | None, str]]  # each with its voice, which is "" for a tag without a name
    closes_voice: bool
    place: int  # the line of its times


# A line or part of one: its cue, its marked-up name, whether ">>" or "-" opens it, and its text.
_Piece = tuple[_Block, str | None, bool, str]


def read_captions(source: Source) -> Iterator[Dialogue]:
    text = source.text().replace("♪", " ")
    header, *parts = _TIMING.split(text)
    bodies = parts[6::7]
    places = [*accumulate((body.count("\n") for body in [header, *bodies]), initial=1)]
    for place, body in zip(places, [header, *bodies]):
        if "-->" in body and (broken := _BROKEN_TIMING.search(body)):
            line = place + body.count("\n", 0, broken.start())
            raise source.error("a cue's times are not like 00:01:02.500 --> 00:01:04.000", f"line {line}")
    if not bodies and not header.lstrip().startswith("WEBVTT") and header.strip():
        raise source.error("no cue with times like 00:01:02.500 --> 00:01:04.000", "line 1")
    numbered = header.rstrip().rpartition("\n")[2].strip().isdigit()
    if header.split()[numbered + header.startswith("WEBVTT") :]:
        source.set_aside(1, header, "above the first cue")
    blocks = []
    for at, above, body, place in zip(range(0, len(parts), 7), [header, *bodies], bodies, places[1:]):
        payload = _payload(source, place, body, numbered, last=at + 7 == len(parts))
        webex_id = above.endswith(")\n") and _WEBEX_ID.search(above)
        blocks.append(_block(parts[at : at + 6], payload, webex_id[1] if webex_id else None, place))
    shown = [block for block in blocks if block.lines]
    if "<u>" in text:  # Whisper can repeat a cue once for each word that it underlines.
        shown = [next(copies) for _, copies in groupby(shown, lambda block: block.lines)]
    new = _ungrow(_unroll(shown, timed_words="><c>" in text))
    for block, kept in zip(shown, new):
        if kept.lines != block.lines:
            source.set_aside(block.place, block.lines[0][1], "shown again in a rolling caption")
    stated = _LANGUAGE.search(header)
    yield Dialogue(source.stem, join_cues(_cues(source, new)), language_code(stated and stated[1]))


def _payload(source: Source, place: int, body: str, numbered: bool, last: bool) -> str:
    """What stands between two lines of times, without comments and the next cue's identifier."""
    if not last:
        before, _, final = body.rstrip("\n").rpartition("\n")
        adjacent = not body.endswith("\n\n")
        set_apart = not before.rpartition("\n")[2].strip() and bool(before.strip() or before.endswith("\n"))
        if (numbered and final.strip().isdigit()) or (adjacent and set_apart and not final.isspace()):
            body = before
    kept, *others = _BLANK_LINE.split(body.strip())
    for other in others:
        if _NOT_A_CUE.match(other):
            source.set_aside(place, other, "a comment below this cue")
        else:
            kept += "\n" + other
    return kept


def _block(clocks: list[str], payload: str, name: str | None, place: int) -> _Block:
    pieces = _VOICE.split(_LINE_BREAK.sub("\n", payload))
    voices = [name, *(" ".join(unescape(voice).split()) for voice in pieces[1::2])]
    lines = []
    for voice, span in zip(voices, pieces[::2]):
        span = _ENTITY.sub(lambda entity: unescape(entity[0]), _MARKUP.sub("", span))
        lines += [(voice, line) for raw in span.split("\n") if (line := " ".join(raw.split()))]
    return _Block(_seconds(*clocks[:3]), _seconds(*clocks[3:]), lines, "</v>" in payload, place)


def _seconds(hours: str | None, minutes: str, rest: str) -> float:
    before_start = hours and hours.startswith("-")
    return 0.0 if before_start else clock_seconds(hours, minutes, rest.replace(":", ".").replace(" ", ""))


def _unroll(shown: list[_Block], timed_words: bool) -> list[_Block]:
    """Rolling captions show each line again above the next one. Keep its first showing."""
    rolled = sum(
        len(before.lines) + len(block.lines) > 2 and block.lines[0] in before.lines[-3:]
        for before, block in pairwise(shown)
    )
    if not timed_words and (rolled < 2 or rolled < len(shown) / 3):
        return shown
    unrolled = shown[:1]
    for before, block in pairwise(shown):
        # A cue brings a new line, even one that is said twice, unless it only holds or scrolls the screen.
        holds = block.end - block.start < 0.1 or len(block.lines) < len(before.lines)
        most = min(len(block.lines) - (not holds), 4)
        repeated = next((n for n in range(most, 0, -1) if before.lines[-n:] == block.lines[:n]), 0)
        unrolled.append(block._replace(lines=block.lines[repeated:]))
    return unrolled


def _ungrow(blocks: list[_Block]) -> list[_Block]:
    """Live captions can show a line again each time that it gains a word. Keep the new words."""
    grown = {
        index: block._replace(lines=[(voice, line[len(old) + 1 :])])
        for index, (before, block) in enumerate(pairwise(blocks), 1)
        if len(before.lines) == len(block.lines) == 1
        for (old_voice, old), (voice, line) in zip(before.lines, block.lines)
        if voice == old_voice and line.startswith(old + " ")
    }
    if len(grown) < max(3, len(blocks) / 2):
        return blocks
    return [grown.get(index, block) for index, block in enumerate(blocks)]


def _bracketed_speakers(source: Source, blocks: list[_Block]) -> set[str]:
    """Subtitles for the deaf put names in brackets, as they do sounds. Names take turns, and have capitals."""
    lines = (_ENCLOSED.match(line.lstrip("-–— ")) for block in blocks for _, line in block.lines)
    counts = Counter(
        x[1] for x in lines if x and x[0][0] == "[" and re.match(r":| [^a-z]", x.string[x.end() :])
    )
    # In round brackets or on a line of their own, they must come back and open the speech of many cues.
    firsts = ((_ENCLOSED.match(block.lines[0][1]), block.lines[-1][1]) for block in blocks if block.lines)
    opening = Counter(name[1] for name, last in firsts if name and name[0] != last)
    if opening.total() > max(len(blocks) / 3, len(opening)):
        counts |= opening
    names = named_among(counts, source.speakers)
    if not source.speakers:
        names = {name for name in names if not (name.islower() or is_sound(name) or _MANNER.fullmatch(name))}
    return names if source.speakers or len(names) > 1 else set()


def _pieces(source: Source, blocks: list[_Block]) -> Iterator[_Piece]:
    speakers = _bracketed_speakers(source, blocks)
    last_voice = None
    for block in blocks:
        for voice, line in block.lines:
            if line[0] in "-–—":
                line = _SECOND_DASH.sub(" >> ", line)
            for index, text in enumerate(_CHANGE_MARK.split(line)):
                name, text = voice, text.strip()
                found = _SURE_NAME.match(text)
                if found or ((found := _ENCLOSED.match(text)) and found[1] in speakers):
                    name, text = found[found.lastindex or 0], text[found.end() :].lstrip(": ")
                if text or index or name:
                    yield block, name, index > 0 or (voice == "" and last_voice != ""), text
            last_voice = voice


def _cues(source: Source, blocks: list[_Block]) -> Iterator[Cue]:
    pieces = list(_pieces(source, blocks))
    openings = split_speakers(["" if voice else text for _, voice, _, text in pieces], source.speakers)
    named = [(name, piece[0].place) for piece, (name, _) in zip(pieces, openings) if name]
    if len(named) == 1 and not (source.speakers or named[0][0].isupper()) and any(p[1] for p in pieces):
        openings = [(None, 0)] * len(pieces)  # Captions hardly name one speaker once beside voice tags.
    elif len(named) < max(20, 0.9 * len(blocks)):  # Zoom and the like name every cue.
        doubt_lone_names(source, named, bool(openings and not openings[0][0]))
    speaker, closed, said = None, False, ""
    spoken: list[tuple[str | None, str]] = []
    for index, ((block, voice, changes, text), (name, offset)) in enumerate(zip(pieces, openings), 1):
        if voice or name:
            speaker, closed = voice or name, block.closes_voice
        elif changes or (closed and ends_sentence(said)):
            speaker, closed = None, False
            spoken.append((None, ""))
        # Brackets in mid-sentence stand for words, even where they fill a line.
        following = pieces[index][3] if index < len(pieces) else ""
        inside = following[:1].islower() or (spoken and said[-1:].isalpha())
        if said := drop_noises(source, block.place, text[offset:], described=not (name or inside)):
            spoken.append((speaker, said))
        elif voice or name:
            source.set_aside(block.place, speaker, "a name without speech on its line")
        if index == len(pieces) or pieces[index][0] is not block:
            yield from _share_time(spoken, block.start, block.end)
            spoken = []


def _share_time(spoken: list[tuple[str | None, str]], start: float, end: float) -> Iterator[Cue]:
    """Divide a cue's time between its lines, by their lengths."""
    total, done = sum([len(text) for _, text in spoken]), 0
    since = start
    for speaker, text in spoken:
        done += len(text)
        until = end if done == total else round(start + (end - start) * done / total, 3)
        yield (speaker, text, since, until) if text else CHANGE
        since = until
