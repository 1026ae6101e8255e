"""The talk corpus: open sources, labels that point into them, and made-up dialogues."""

import json
from pathlib import Path

from spacy_posdar.corpora.talk.offsets import read_labels
from spacy_posdar.corpora.talk.sources import read_sources
from spacy_posdar.corpora.talk.written import is_voice, read_written
from spacy_posdar.files import atomic_write
from spacy_posdar.records import Dialogue


def read_talk(downloads: Path, assets: Path) -> tuple[dict[str, list[Dialogue]], list[Dialogue]]:
    """The labelled `train`, `written` and `voice` dialogues, and all of the sources as raw turns."""
    sources = {dialogue.id: dialogue for dialogue in read_sources(downloads, assets)}
    splits = {"train": list(read_labels(assets / "talk" / "labels", sources)), "written": [], "voice": []}
    for path in sorted((assets / "talk" / "written").glob("*.txt")):
        splits["voice" if is_voice(path) else "written"] += read_written(path)
    return splits, list(sources.values())


def write_turns(dialogues: list[Dialogue], path: Path) -> None:
    with atomic_write(path) as file:
        for dialogue in dialogues:
            line = json.dumps({"id": dialogue.id, "turns": list(dialogue)}, ensure_ascii=False)
            file.write(f"{line}\n".encode())
