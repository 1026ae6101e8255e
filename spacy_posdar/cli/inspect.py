"""`posdar inspect`: how a file is read, without loading a model."""

import csv
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_posdar.cli.options import Encoding, InputFormat, with_columns
from spacy_posdar.errors import InputError
from spacy_posdar.formats import Columns, Report, Utterance, stream
from spacy_posdar.reports.escape import printable

_FIRST_TURNS = 8
_WIDTH = 100

Speakers = Annotated[
    str | None,
    Option(metavar="NAMES", help="All the speakers, as in Ann,Bo. Any other name is part of the speech."),
]


def split_names(names: str | None) -> list[str] | None:
    """The names in `Ann,"Lee, Bo"`."""
    return [name.strip() for name in next(csv.reader([names], skipinitialspace=True))] if names else None


@with_columns("start", "end")
def inspect(
    file: Annotated[
        Path, Argument(metavar="FILE", readable=False, help="A transcript, or - for standard input.")
    ],
    input_format: InputFormat = None,
    encoding: Encoding = None,
    speakers: Speakers = None,
    columns: Columns = Columns(),
) -> None:
    """Show how a file is read: its format, speakers, first turns, and all that is set aside."""
    if file.is_dir():
        raise InputError(f"{file}: a folder; name one of its files")
    report, doubts, dialogues = Report(), list[str](), 0
    first: list[Utterance] = []
    turns, words, carried = Counter[str](), Counter[str](), dict[str, object]()
    for dialogue in stream(
        file,
        format=input_format,
        columns=columns,
        encoding=encoding,
        speakers=split_names(speakers),
        warn=doubts.append,
        report=report,
    ):
        dialogues += 1
        first += dialogue.turns[: _FIRST_TURNS - len(first)]
        carried |= dialogue.fields
        for turn in dialogue.turns:
            turns[turn.speaker or "(nobody)"] += 1
            words[turn.speaker or "(nobody)"] += len(turn.text.split())
            carried |= turn.fields
    speaker_rows = [
        (name, f"turns: {count:,}", f"words: {words[name]:,}") for name, count in turns.most_common()
    ]
    lines = [
        f"Format: {report.format}",
        f"Dialogues: {dialogues:,}",
        *_section("Fields used", [*report.fields.items()]),
        *_section("Other fields", [(", ".join(carried),)] if carried else []),
        *_section("Speakers", speaker_rows),
        *_section(
            "First turns", [(_clock(turn.start), turn.speaker or "", _short(turn.text)) for turn in first]
        ),
        *_section("Set aside", [(place, reason, _short(text)) for place, text, reason in report.set_aside]),
        *_section("Doubts", [(doubt,) for doubt in doubts]),
    ]
    sys.stdout.buffer.write("".join(f"{printable(line)}\n" for line in lines).encode())


def _section(title: str, rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if rows:
        yield from ("", title)
        widths = [max(map(len, column)) for column in zip(*rows)]
        for row in rows:
            yield ("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths) if width)).rstrip()


def _short(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}… ({len(text.split()):,} words)"


def _clock(seconds: float | None) -> str:
    return (
        ""
        if seconds is None
        else f"{seconds // 3600:02.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60 // 1:02.0f}"
    )
