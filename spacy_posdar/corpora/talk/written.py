"""Made-up dialogues with their labels in the text. assets/talk/README.md has the format."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from spacy_posdar.corpora.talk.offsets import LABELS
from spacy_posdar.errors import InputError
from spacy_posdar.records import Dialogue, Utterance

_TURN = re.compile(r"([A-Z]): \[(.*)")
_ACT = re.compile(r"(\w+)(?:>(\d+))?\](.*)")
_CUES = re.compile(r"(.*) => (?:any|(?P<interrupts>stop|go)) (?:any|(?P<confirms>yes|no|neither))")


def is_voice(path: Path) -> bool:
    """Whether the file's turns may say how a voice agent should take them."""
    return path.name.startswith("voice-")


def read_written(path: Path) -> Iterator[Dialogue]:
    text = path.read_text(encoding="utf-8-sig")
    lines, linked = enumerate(map(str.strip, text.split("\n")), 1), bool(re.search(r">\d+\]", text))
    blocks = (block for filled, block in groupby(lines, lambda line: bool(line[1])) if filled)
    for count, block in enumerate(blocks):
        acts: list[Utterance] = []
        for turn, (number, line) in enumerate(block):
            try:
                _add_turn(acts, line, turn, is_voice(path))
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
        yield Dialogue(f"written/{path.stem}-{count}", acts, fields={"source": "written"}, linked=linked)


def _add_turn(acts: list[Utterance], line: str, turn: int, voice: bool) -> None:
    if cues := _CUES.fullmatch(line):
        if not voice:
            raise InputError("only a voice-*.txt file may end a line with =>")
        line = cues[1]
    if voice and "=>" in line:
        raise InputError("expected stop, go or any after =>, and then yes, no, neither or any")
    if not (said := _TURN.fullmatch(line)):
        raise InputError("expected a capital letter, a colon and a code in square brackets")
    for part in said[2].split("["):
        found = _ACT.fullmatch(part)
        if not found or found[1] not in LABELS or not found[3].strip():
            raise InputError(f"[{part.strip()}: expected a code in square brackets, and then words")
        act = Utterance(said[1], " ".join(found[3].split()), LABELS[found[1]], turn=turn)
        if found[2]:
            act.responds_to = len(acts) - int(found[2])
            if not 0 <= act.responds_to < len(acts) or acts[act.responds_to].speaker == act.speaker:
                raise InputError(f"[{found[1]}>{found[2]}] points at no utterance of another speaker")
        acts.append(act)
    if cues:
        acts[-1].fields = {key: value for key, value in cues.groupdict().items() if value}
