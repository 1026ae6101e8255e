"""Labels kept as offsets into the sources, without their text. assets/talk/README.md has the format."""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from spacy_posdar.errors import InputError
from spacy_posdar.files import atomic_write
from spacy_posdar.labels import glossary
from spacy_posdar.records import Dialogue, Utterance

HEADER = "# talk labels, version 1"
LABELS = {entry.code: entry.label for entry in glossary("general")}
_CODES = {label: code for code, label in LABELS.items()}
_ACT = re.compile(r"(?:(\d+):)?(\d+)-(\d+)([a-z]+)(?:>(\d+))?")


def excerpt_of(dialogue: Dialogue, acts: list[Utterance]) -> Dialogue:
    """The excerpt that these pieces of the dialogue's turns make."""
    opens = (acts[0].turn, acts[0].offset) == (0, 0)
    return Dialogue(dialogue.id, acts, fields={**dialogue.fields, "opens": opens}, linked=True)


def read_labels(folder: Path, dialogues: Mapping[str, Dialogue]) -> Iterator[Dialogue]:
    """The excerpts of every file. An act's `turn` and `offset` are its place in the source's dialogue."""
    for path in sorted(path for path in folder.iterdir() if path.suffix == ".txt"):
        header, _, body = path.read_text(encoding="utf-8").partition("\n")
        if header != HEADER:
            raise InputError(f"{path}, line 1: expected {HEADER!r}")
        for number, line in enumerate(body.splitlines(), 2):
            try:
                if line.strip():
                    yield _parse(line, dialogues)
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None


def write_labels(excerpts: Iterable[Dialogue], path: Path) -> None:
    with atomic_write(path) as file:
        file.write("".join(f"{line}\n" for line in (HEADER, *map(_format, excerpts))).encode())


def _parse(line: str, dialogues: Mapping[str, Dialogue]) -> Dialogue:
    if len(words := line.split()) < 3:
        raise InputError("expected a dialogue, a checksum and acts")
    id, checksum, *items = words
    if id not in dialogues:
        raise InputError(f"no source has the dialogue {id}")
    turns, turn = dialogues[id].turns, None
    acts: list[Utterance] = []
    for item in items:
        match = _ACT.fullmatch(item)
        if not match or match[4] not in LABELS:
            raise InputError(f"{item} is not an act")
        turn = int(match[1]) if match[1] else turn
        if turn is None or turn >= len(turns):
            raise InputError(f"{item} is in no turn of {id}")
        act = turns[turn].piece(int(match[2]), int(match[3]), turn)
        act.label = LABELS[match[4]]
        if match[5]:
            if not 0 < int(match[5]) <= len(acts):
                raise InputError(f"{item} responds to nothing in the excerpt")
            act.responds_to = len(acts) - int(match[5])
        acts.append(act)
    if _checksum(acts) != checksum:
        raise InputError(f"the text of {id} is not the text that was labelled")
    return excerpt_of(dialogues[id], acts)


def _format(excerpt: Dialogue) -> str:
    items, turn = [excerpt.id, _checksum(excerpt.utterances)], None
    for index, act in enumerate(excerpt.utterances):
        assert act.offset is not None and act.label is not None
        opening = f"{act.turn}:" if act.turn != turn else ""
        link = "" if act.responds_to is None else f">{index - act.responds_to}"
        items.append(f"{opening}{act.offset}-{act.offset + len(act.text)}{_CODES[act.label]}{link}")
        turn = act.turn
    return " ".join(items)


def _checksum(acts: list[Utterance]) -> str:
    text = "\n".join(act.text for act in acts)
    return f"{zlib.crc32(text.encode()):08x}"
