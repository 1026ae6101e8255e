"""WebVTT and SRT, which differ too little to need two readers."""

import re
from collections import Counter
from collections.abc import Iterator
from html import unescape
from itertools import pairwise
from typing import NamedTuple

from ..doc.speakers import is_role, split_speakers
from ..records import Dialogue
from .cues import CHANGE, Cue, ends_sentence, join_cues
from .languages import language_code
from .noises import drop_noises
from .source import Source
from .topics import Opened, find_topics
from .values import clock_seconds

# Editors and translation programs leave spaces, other marks and minus signs in times.
_CLOCK = r"(?:(-?\d{1,4})(?:: ?|\.(?=\d\d\.\d\d,)))?(\d{1,2})(?:: ?|\.(?=\d\d,))(\d{1,2}(?:[.,:] ?\d{1,6})?)"
_ARROW = r"(?:[-–—]{1,3} ?>|→)"
_TIMING = re.compile(rf"^[ \t]*{_CLOCK}[ \t]*{_ARROW}[ \t]*{_CLOCK}.*", re.M)
_BROKEN_TIMING = re.compile(r"^[ \t]*-?\d+[:.,;]\d[^\s>]{0,20}[ \t]*-->", re.M)
_LANGUAGE = re.compile(r"^(?:NOTE )?Language: *(\S+)", re.M | re.I)
_WEBEX_ID = re.compile(r'^\d+ "(.*)" \(\d+\)\n\Z', re.M)
_LINE_BREAK = re.compile(r"(?i:<br ?/?>)|\\N")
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
_BRACKETED_NAME = re.compile(r"\[((?i:speaker)[ _]?\w{1,3})\]:?|\[([^\[\]]{1,40})\]:|(Speaker \d{1,3})$")
_NOT_A_NAME = re.compile(r"(?:\w{3}ing|\w{4}ly|\w{4}s|Foreign)$")  # [Whispering], [Door Slams]
_BRACKETED_WORDS = re.compile(r"(?:[-–—] ?)?\[([^\[\]]{1,40})\] (?=\w)")


class _Block(NamedTuple):
    start: float
    end: float
    lines: list[tuple[str | None, str]]  # each with its voice, which is "" for a tag without a name
    closes_voice: bool


# A line or part of one: its cue, its marked-up name, whether ">>" or "-" opens it, and its text.
_Piece = tuple[_Block, str | None, bool, str]


def read_captions(source: Source) -> Iterator[Dialogue]:
    text = source.text()
    header, *parts = _TIMING.split(text)
    bodies = parts[6::7]
    for body in [header, *bodies]:
        if "-->" in body and (broken := _BROKEN_TIMING.search(body)):
            line = text.count("\n", 0, text.index(body) + broken.start()) + 1
            raise source.error("a cue's times are not like 00:01:02.500 --> 00:01:04.000", f"line {line}")
    if not bodies and not header.lstrip().startswith("WEBVTT") and header.strip():
        raise source.error("no cue with times like 00:01:02.500 --> 00:01:04.000", "line 1")
    numbered = header.rstrip().rpartition("\n")[2].strip().isdigit()
    blocks = [
        _block(
            parts[at : at + 6], _payload(body, numbered, last=at + 7 == len(parts)), _WEBEX_ID.search(above)
        )
        for at, above, body in zip(range(0, len(parts), 7), [header, *bodies], bodies)
    ]
    if text.count("<u>") > len(blocks) / 2:
        # Whisper can repeat a cue once for each word that it underlines.
        blocks[1:] = [block for before, block in pairwise(blocks) if block.lines != before.lines]
    stated = _LANGUAGE.search(header)
    turns = join_cues(_cues(_ungrow(_unroll(blocks, timed_words="><c>" in text))))
    yield Dialogue(source.stem, turns, language_code(stated and stated[1]))


def _payload(body: str, numbered: bool, last: bool) -> str:
    """What stands between two lines of times, without comments and the next cue's identifier."""
    if not last:
        before, _, final = body.rstrip("\n").rpartition("\n")
        adjacent = not body.endswith("\n\n")
        set_apart = not before.rpartition("\n")[2].strip() and bool(before.strip() or before.endswith("\n"))
        if (numbered and final.strip().isdigit()) or (adjacent and set_apart and not final.isspace()):
            body = before
    first, *others = _BLANK_LINE.split(body.strip())
    return "\n".join([first, *(other for other in others if not _NOT_A_CUE.match(other))])


def _block(clocks: list[str], payload: str, webex_id: re.Match[str] | None) -> _Block:
    names: list[str | None] = [webex_id[1] if webex_id else None]
    spans = [payload]
    if any(mark in payload for mark in "<{&\\"):
        pieces = _VOICE.split(_LINE_BREAK.sub("\n", payload))
        names += [" ".join(unescape(name).split()) for name in pieces[1::2]]
        spans = [_MARKUP.sub("", span) for span in pieces[::2]]
    lines = []
    for name, span in zip(names, spans):
        if "&" in span:
            span = _ENTITY.sub(lambda entity: unescape(entity[0]), span)
        lines += [(name, line) for raw in span.split("\n") if (line := " ".join(raw.split()))]
    return _Block(_seconds(*clocks[:3]), _seconds(*clocks[3:]), lines, "</v>" in payload)


def _seconds(hours: str | None, minutes: str, rest: str) -> float:
    if hours and hours.startswith("-"):  # shifted to before the start
        return 0.0
    return clock_seconds(hours, minutes, rest.replace(":", ".").replace(" ", ""))


def _unroll(blocks: list[_Block], timed_words: bool) -> list[_Block]:
    """Rolling captions show each line again above the next one. Keep its first showing."""
    shown = [block for block in blocks if block.lines]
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


def _bracketed_speakers(blocks: list[_Block]) -> set[str]:
    """Subtitles for the deaf put names in brackets, as they do sounds. Names have capitals, and some recur."""
    found = (_BRACKETED_WORDS.match(line) for block in blocks for _, line in block.lines if "[" in line)
    counts = Counter(words[1] for words in found if words)
    names = {name for name in counts if name.istitle() or (name.isalpha() and is_role(name))}
    names = {name for name in names if drop_noises(f"[{name}]") and not _NOT_A_NAME.search(name)}
    return names if len(names) > 1 and any(counts[name] > 1 for name in names) else set()


def _pieces(blocks: list[_Block]) -> Iterator[_Piece]:
    speakers = _bracketed_speakers(blocks)
    last_voice = None
    for block in blocks:
        for voice, line in block.lines:
            if line[0] in "-–—":
                line = _SECOND_DASH.sub(" >> ", line)
            marked = _CHANGE_MARK.split(line) if ">>" in line or line[0] in "-–—" else (line,)
            for index, text in enumerate(marked):
                name, text = voice, text.lstrip()
                if bracketed := _BRACKETED_NAME.match(text):
                    name, text = bracketed[1] or bracketed[2] or bracketed[3], text[bracketed.end() :]
                elif speakers and (bracketed := _BRACKETED_WORDS.match(text)) and bracketed[1] in speakers:
                    name, text = bracketed[1], text[bracketed.end() :]
                if text or index or name:
                    yield block, name, index > 0 or (voice == "" and last_voice != ""), text
            last_voice = voice


def _openings(pieces: list[_Piece]) -> list[tuple[str | None, int]]:
    openings = split_speakers(["" if name else text for _, name, _, text in pieces])
    names = [name for name, _ in openings if name]
    if not names:
        return openings
    topics = find_topics([
        Opened(voice or name, text[offset:], bool(voice), changes or not before or before[0] is not block)
        for before, (block, voice, changes, text), (name, offset) in zip([None, *pieces], pieces, openings)
    ])  # fmt: skip
    if len(names) == 1 and not names[0].isupper() and any(voice for _, voice, _, _ in pieces):
        topics.add(names[0])  # Captions hardly name one speaker once beside voice tags.
    return [(None, 0) if name in topics else (name, offset) for name, offset in openings]


def _cues(blocks: list[_Block]) -> Iterator[Cue]:
    pieces = list(_pieces(blocks))
    openings = _openings(pieces)
    speaker, closed, said = None, False, ""
    spoken: list[tuple[str | None, str]] = []
    for index, ((block, voice, changes, text), (name, offset)) in enumerate(zip(pieces, openings)):
        if voice or name:
            speaker, closed = voice or name, block.closes_voice
        elif changes or (closed and ends_sentence(said)):
            speaker, closed = None, False
            spoken.append((None, ""))
        if said := drop_noises(text[offset:], captions=True):
            spoken.append((speaker, said))
        if index + 1 == len(pieces) or pieces[index + 1][0] is not block:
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
