"""A summary's rows in a terminal, as JSONL or as a sheet."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import BinaryIO, Literal

from rich.cells import cell_len

from spacy_posdar.analysis.breakdown import Row
from spacy_posdar.analysis.counts import FIGURES
from spacy_posdar.labels import GROUPS, group_of
from spacy_posdar.reports.escape import json_line, printable
from spacy_posdar.reports.sheets import write_csv_rows, write_xlsx_rows

TableName = Literal["counts", "transitions", "questions", "actions"]
_SHORT_TITLES = {
    "questions_asked": "asked",
    "questions_answered": "answered",
    "questions_unanswered": "unanswered",
    "median_seconds_to_answer": "median wait",
}


def write_rows(rows: Iterable[Row], table: TableName, format: str, stream: BinaryIO) -> None:
    if format == "jsonl":
        stream.writelines(f"{json_line(row)}\n".encode() for row in rows)
    elif format == "table":
        lines = {"counts": _counts, "transitions": _transitions}.get(table, _items)(list(rows))
        stream.writelines(f"{line}\n".encode() for line in lines)
    elif format == "xlsx":
        write_xlsx_rows(_with_header(rows), stream)
    else:
        write_csv_rows(_with_header(rows), stream, delimiter="\t" if format == "tsv" else ",")


def _with_header(rows: Iterable[Row]) -> Iterator[Sequence[object]]:
    for number, row in enumerate(rows):
        if not number:
            yield list(row)
        yield list(row.values())


def _counts(rows: list[Row]) -> Iterator[str]:
    """The figures, and below them each group, and each label that is in none."""
    if not rows:
        return
    names = list(rows[0])
    by = names[: names.index(FIGURES[0])]
    counted = [
        name
        for name in names[len(by) + len(FIGURES) :]
        if f"{name}_share" in names and not group_of(name) and any(row[name] for row in rows)
    ]
    figures = [name for name in FIGURES if any(row[name] is not None for row in rows)]
    shown = [row | {"talk_share": row["talk_share"] and f"{row['talk_share']:.0%}"} for row in rows]
    yield from _aligned(shown, [*by, *figures], len(by))
    yield ""
    shown = [row | {name: f"{row[name]} ({row[f'{name}_share']:.0%})" for name in counted} for row in rows]
    yield from _aligned(shown, [*by, *counted], len(by))


def _transitions(rows: list[Row]) -> Iterator[str]:
    if rows:
        seen = sorted((row for row in rows if row["observed"]), key=lambda row: -row["observed"])
        yield from _aligned(seen, list(rows[0]), list(rows[0]).index("observed"))


def _items(rows: list[Row]) -> Iterator[str]:
    """What is not routine, with those that got no reply first."""
    for row in sorted((row for row in rows if not row["routine"]), key=lambda row: bool(row["replied"])):
        yield printable(f"{row['dialogue']} #{row['index']}  {row['speaker'] or ''}: {row['text']}")
        if row["replied"]:
            yield printable(f"    {row['replied_by'] or ''}: {row['reply']}")
        elif row["replied"] is not None and row["act"] != "commitment":
            yield "    (no reply)"


def _aligned(rows: list[Row], names: list[str], left: int) -> Iterator[str]:
    """The first `left` columns are words, and the others figures."""
    titles = _SHORT_TITLES | {f"{group}_group": group for group in GROUPS}
    cells = chain(
        [[titles.get(name, name) for name in names]], ([row[name] for name in names] for row in rows)
    )
    lines = [["" if cell is None else printable(str(cell)) for cell in line] for line in cells]
    widths = [max(map(cell_len, column)) for column in zip(*lines)]
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths)]
        yield "  ".join(
            cell + gap if place < left else gap + cell for place, (cell, gap) in enumerate(zip(line, gaps))
        ).rstrip()
