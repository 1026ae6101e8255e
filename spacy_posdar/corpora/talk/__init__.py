"""The talk corpus: open sources, labels that point into them, and made-up dialogues."""

import json
from operator import attrgetter
from pathlib import Path
from zlib import crc32

from spacy_posdar.corpora.talk.offsets import read_labels
from spacy_posdar.corpora.talk.sources import read_sources
from spacy_posdar.corpora.talk.written import is_voice, read_written
from spacy_posdar.files import atomic_write
from spacy_posdar.records import Dialogue

_HELD_OUT = {"train": 100, "voice": 14}  # one dialogue in so many


def read_talk(downloads: Path, assets: Path) -> tuple[dict[str, list[Dialogue]], list[Dialogue]]:
    """The labelled `train`, `dev`, `written`, `voice` and `voice-dev`, and all of the sources as raw turns."""
    sources = {dialogue.id: dialogue for dialogue in read_sources(downloads, assets)}
    splits = {"train": list(read_labels(assets / "talk" / "labels", sources)), "written": [], "voice": []}
    for path in sorted((assets / "talk" / "written").glob("*.txt")):
        splits["voice" if is_voice(path) else "written"] += read_written(path)
    # Voice cases that share the agent's words are minimal pairs, and must not be parted.
    for name, held_out, key in (("train", "dev", attrgetter("id")), ("voice", "voice-dev", _first_words)):
        parts: tuple[list[Dialogue], list[Dialogue]] = [], []
        for dialogue in splits[name]:
            parts[crc32(key(dialogue).encode()) % _HELD_OUT[name] == 0].append(dialogue)
        splits[name], splits[held_out] = parts
    return splits, list(sources.values())


def _first_words(dialogue: Dialogue) -> str:
    return dialogue.utterances[0].text


def write_turns(dialogues: list[Dialogue], path: Path) -> None:
    with atomic_write(path) as file:
        for dialogue in dialogues:
            line = json.dumps({"id": dialogue.id, "turns": list(dialogue)}, ensure_ascii=False)
            file.write(f"{line}\n".encode())
