"""Results as a table for people to read."""

import os
import shutil
import textwrap
import zlib
from collections.abc import Container, Iterable, Iterator
from typing import Any, BinaryIO

from rich.cells import cell_len, chop_cells

from spacy_posdar.records import Dialogue
from spacy_posdar.reports.escape import json_line, printable
from spacy_posdar.reports.rows import COLUMNS, rows_of

_MAX_COLUMN = 32
_MIN_TEXT_WIDTH = 24
# The terminal's own palette, which suits its background.
_BOLD, _FAINT = 1, 2
_COLOURS = {
    "statement": 94,
    "question": 33,
    "answer": 32,
    "feedback": 36,
    "stance": 35,
    "action": 31,
    "social": 95,
}


def write_table(dialogues: Iterable[Dialogue], stream: BinaryIO) -> None:
    """Write a heading and aligned rows for each dialogue. Only a terminal gets colour and wrapped text."""
    width = shutil.get_terminal_size().columns if stream.isatty() else None
    coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    for place, dialogue in enumerate(dialogues):
        lines = "\n".join(_lines(dialogue, width, coloured))
        stream.write((f"\n{lines}\n" if place else f"{lines}\n").encode())


def live_line(row: dict[str, Any]) -> str:
    """A row whose neighbours are not known yet, so that columns have fixed widths."""
    link = f"#{row['index']}" + ("" if row["responds_to"] is None else f" to {row['responds_to']}")
    cells = (_clock(row["start"]), f"{row['speaker'] or '':12} {row['act']:27} {row['confidence']:.2f}")
    return printable(f"{'  '.join(filter(None, cells))}  {link:11} {row['text']}")


def _lines(dialogue: Dialogue, width: int | None, coloured: bool) -> Iterator[str]:
    def paint(text: str, style: int) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if coloured else text

    rows = rows_of(dialogue)
    columns = {
        "start": [_clock(row["start"]) for row in rows],
        "speaker": [row["speaker"] or "" for row in rows],
        "act": [row["act"] for row in rows],
        "conf": [f"{row['confidence']:.2f}" for row in rows],
    }
    if dialogue.linked:
        columns["#"] = [str(row["index"]) for row in rows]
        columns["to"] = ["" if row["responds_to"] is None else str(row["responds_to"]) for row in rows]
    # A field that is the same in every row is shown once.
    once = {
        name: value
        for name, value in (rows[0].items() if rows else ())
        if name not in COLUMNS and all(row.get(name) == value for row in rows)
    }
    shown_elsewhere = {*COLUMNS, *once}
    aligned = {name: _align([name, *cells]) for name, cells in columns.items() if any(cells)}
    header = "".join(cells.pop(0) for cells in aligned.values())
    if rows:
        aligned["act"] = [paint(cell, _colour(row)) for cell, row in zip(aligned["act"], rows)]
    yield paint(printable(dialogue.id), _BOLD) + printable(_fields(once, ()))
    yield paint(f"{header}text", _FAINT)
    room = width - len(header) if width else 0
    for row, *cells in zip(rows, *aligned.values()):
        text = printable(row["text"] + _fields(row, shown_elsewhere))
        if room >= _MIN_TEXT_WIDTH and cell_len(text) > room:
            text = f"\n{' ' * len(header)}".join(_wrap(text, room))
        yield "".join(cells) + text


def _fields(row: dict[str, Any], left_out: Container[str]) -> str:
    shown = ", ".join(
        f"{name}={value if isinstance(value, str) else json_line(value)}"
        for name, value in row.items()
        if name not in left_out and value not in (None, "", [], {})
    )
    return shown and f"  [{shown}]"


def _align(cells: list[str]) -> list[str]:
    shown = {cell: printable(cell) for cell in set(cells)}
    width = min(_MAX_COLUMN, max(map(cell_len, shown.values())))
    padded = {cell: f"{text}{' ' * (width - cell_len(text))}  " for cell, text in shown.items()}
    return [padded[cell] for cell in cells]


def _wrap(text: str, width: int) -> Iterator[str]:
    # textwrap counts characters, and East Asian ones fill two cells.
    for line in textwrap.wrap(text, width, break_on_hyphens=False):
        yield from chop_cells(line, width)


def _colour(row: dict[str, Any]) -> int:
    if row["group"]:
        return _COLOURS.get(row["group"], _FAINT)
    return list(_COLOURS.values())[zlib.crc32(row["act"].encode()) % len(_COLOURS)]


def _clock(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, second = divmod(max(0, int(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"
