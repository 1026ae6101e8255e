"""The made-up dialogues of assets/everyday, with the labels of the `conversation` scheme."""

from pathlib import Path

from spacy_posdar.errors import InputError
from spacy_posdar.records import Dialogue, Utterance


def read_everyday(folder: Path, split: str) -> list[Dialogue]:
    """The dialogues of `SPLIT*.tsv`. An id is the file's stem and a number from 0."""
    dialogues = []
    for file in sorted(folder.glob(f"{split}*.tsv")):
        for number, block in enumerate(file.read_text("utf-8").strip().split("\n\n")):
            rows = [line.split("\t") for line in block.splitlines()]
            if any(len(row) != 3 for row in rows):
                raise InputError(
                    f"{file}, dialogue {number}: expected a speaker, a label and text on each line"
                )
            acts = [Utterance(speaker, text, label) for speaker, label, text in rows]
            dialogues.append(Dialogue(f"{file.stem}-{number}", acts))
    if not dialogues:
        raise InputError(f"{folder}: no {split}*.tsv; name the project's assets folder with --assets")
    return dialogues
