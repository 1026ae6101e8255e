"""The labelled table that `train`, `evaluate` and `convert` read."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from spacy_posdar.cli.console import warn
from spacy_posdar.errors import InputError
from spacy_posdar.formats import Columns, read_labelled
from spacy_posdar.records import Dialogue, Utterance
from spacy_posdar.training.splitting import labelled, split

Table = Annotated[
    Path,
    Argument(metavar="TABLE", readable=False, help="CSV, TSV or xlsx: dialogue, speaker, text and label."),
]


def read_table(path: Path, columns: Columns, encoding: str | None) -> list[Dialogue]:
    dialogues = read_labelled(path, columns, encoding, warn=warn)
    if not any(turn.label for dialogue in dialogues for turn in dialogue.turns):
        raise InputError(f"{path}: every cell of the label column is blank")
    return dialogues


def read_gold(path: Path, columns: Columns, encoding: str | None) -> list[Dialogue]:
    return [
        Dialogue(dialogue.id, [Utterance(turn.speaker, turn.text, turn.label) for turn in dialogue.turns])
        for dialogue in read_table(path, columns, encoding)
    ]


def read_splits(
    path: Path, dev: Path | None, columns: Columns, encoding: str | None, seed: int
) -> tuple[list[Dialogue], list[Dialogue]]:
    dialogues = read_gold(path, columns, encoding)
    train, held_out = (dialogues, read_gold(dev, columns, encoding)) if dev else split(dialogues, seed)
    if not held_out:
        count = sum(map(labelled, dialogues))
        raise InputError(
            f"{path}: {count} labelled rows are too few to hold some out; label more, or give --dev"
        )
    return train, held_out
