"""The made-up dialogues of assets/everyday, with the labels of the `conversation` scheme."""

from collections.abc import Iterator
from pathlib import Path

from spacy_posdar.records import Dialogue, Utterance


def read_everyday(folder: Path, split: str) -> Iterator[Dialogue]:
    """The dialogues of `SPLIT*.tsv`. An id is the file's stem and a number from 0."""
    for file in sorted(folder.glob(f"{split}*.tsv")):
        for number, block in enumerate(file.read_text("utf-8").strip().split("\n\n")):
            rows = (line.split("\t") for line in block.splitlines())
            yield Dialogue(
                f"{file.stem}-{number}", [Utterance(who, text, label) for who, label, text in rows]
            )
