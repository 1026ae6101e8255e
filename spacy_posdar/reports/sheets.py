"""Results as CSV or xlsx. A table that came in goes out again with more columns."""

import codecs
import csv
import datetime
import io
import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from tempfile import SpooledTemporaryFile, TemporaryDirectory
from typing import BinaryIO

from spacy_posdar.errors import InputError
from spacy_posdar.records import Dialogue, Table
from spacy_posdar.reports.escape import csv_cell, json_line, printable
from spacy_posdar.reports.rows import COLUMNS, rows_of

# The columns that a table gains. Those of one set get a prefix together.
_ADDED = (("act", "group", "confidence"), ("index", "responds_to"))
_SPOOLED_IN_MEMORY = 2**24
_XLSX_EXACT_BELOW = 10**15
_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CHARACTERS = 1_048_576, 16_384, 32_767
_ROWS_THAT_SET_WIDTHS = 200
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def write_csv(dialogues: Iterable[Dialogue], stream: BinaryIO, *, delimiter: str = ",") -> None:
    write_csv_rows(_sheet_rows(dialogues), stream, delimiter=delimiter)


def write_xlsx(dialogues: Iterable[Dialogue], stream: BinaryIO) -> None:
    write_xlsx_rows(_sheet_rows(dialogues), stream)


def write_csv_rows(rows: Iterable[Sequence[object]], stream: BinaryIO, *, delimiter: str) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(stream, "backslashreplace"), delimiter=delimiter)
    if stream.isatty():
        rows = ([printable(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    writer.writerows(map(csv_cell, row) for row in rows)


def write_xlsx_rows(rows: Iterable[Sequence[object]], stream: BinaryIO) -> None:
    """Write one sheet, a row at a time. Text is stored as text, whatever it looks like."""
    from xlsxwriter.exceptions import FileCreateError

    try:
        stream.write(_workbook(rows).getbuffer())
    except FileCreateError as error:
        raise error.args[0] from None  # the system's own, such as a full disk


def _workbook(rows: Iterable[Sequence[object]]) -> io.BytesIO:
    from xlsxwriter import Workbook

    packed = io.BytesIO()
    options = {"constant_memory": True, "nan_inf_to_errors": True, "use_zip64": True}
    with TemporaryDirectory() as scratch, Workbook(packed, {**options, "tmpdir": scratch}) as book:
        # Without the time of writing, equal results make equal files.
        book.set_properties({"created": datetime.datetime(1980, 1, 1)})
        sheet = book.add_worksheet("Dialogue acts")
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True})
        time_formats = {kind: book.add_format({"num_format": shape}) for kind, shape in _TIME_FORMATS.items()}
        widths: dict[int, int] = {}
        for number, row in enumerate(rows):
            if number >= _XLSX_ROWS or len(row) > _XLSX_COLUMNS:
                raise InputError(
                    f"xlsx holds {_XLSX_ROWS:,} rows of {_XLSX_COLUMNS:,} columns; write CSV instead"
                )
            for column, cell in enumerate(row):
                if cell is None or cell == "":
                    continue
                if number < _ROWS_THAT_SET_WIDTHS:
                    widths[column] = max(widths.get(column, 0), len(str(cell)))
                if isinstance(cell, int) and abs(cell) >= _XLSX_EXACT_BELOW:
                    cell = str(cell)  # as a number, a long id would lose its last digits
                if isinstance(cell, int | float | datetime.date | datetime.time | datetime.timedelta):
                    sheet.write(number, column, cell, time_formats.get(type(cell)))
                elif sheet.write_string(number, column, str(cell), None if number else bold):
                    limit = f"an xlsx cell holds {_XLSX_CHARACTERS:,} characters"
                    raise InputError(f"output row {number + 1}: {limit}; write CSV instead")
        for column, width in widths.items():
            sheet.set_column(column, column, min(80, width + 2))
    return packed


def _sheet_rows(dialogues: Iterable[Dialogue]) -> Iterator[Sequence[object]]:
    """The header, then the rows. Either every dialogue has a table or none has."""
    rest = iter(dialogues)
    if (first := next(rest, None)) is None:
        yield COLUMNS
    elif first.table is None:
        yield from _act_rows(chain([first], rest))
    else:
        yield [*first.table.header, *_added_names(first.table.header)]
        position = 0
        waiting: dict[int, list[list[object]]] = {}  # Dialogues' rows may be interleaved.
        for dialogue in chain([first], rest):
            assert dialogue.table is not None
            waiting.update(zip(dialogue.table.positions, _table_rows(dialogue, dialogue.table)))
            while position in waiting:
                yield from waiting.pop(position)
                position += 1


def _act_rows(dialogues: Iterable[Dialogue]) -> Iterator[Sequence[object]]:
    """The last dialogue can still bring a new field, so the rows wait on disk for their header."""
    header, spooled = dict.fromkeys(COLUMNS), 0
    with SpooledTemporaryFile(_SPOOLED_IN_MEMORY) as spool:
        for rows in map(rows_of, dialogues):
            header |= dict.fromkeys(chain.from_iterable(rows))
            pickle.dump(rows, spool)
            spooled += 1
        yield list(header)
        spool.seek(0)
        for row in chain.from_iterable(pickle.load(spool) for _ in range(spooled)):
            yield [
                json_line(cell) if isinstance(cell, dict | list) else cell for cell in map(row.get, header)
            ]


def _table_rows(dialogue: Dialogue, table: Table) -> Iterator[list[list[object]]]:
    """What each of the table's rows becomes: itself or, if it was cut, one row a piece."""
    pieces: dict[int | None, list[dict]] = {}
    for act, row in zip(dialogue.utterances, rows_of(dialogue)):
        pieces.setdefault(act.row, []).append(row)
    for number, cells in enumerate(table.rows):
        own = pieces.get(number, [{}])
        rows = [[*cells, *map(piece.get, chain(*_ADDED))] for piece in own]
        for written, piece in zip(rows, own) if len(own) > 1 else ():
            written[table.text_column] = piece["text"]
        yield rows


def _added_names(header: list[str]) -> Iterator[str]:
    taken = {name.strip().lower() for name in header}
    for added in _ADDED:
        prefixes = chain(["", "posdar_"], (f"posdar{number}_" for number in count(2)))
        choices = ([prefix + name for name in added] for prefix in prefixes)
        yield from next(names for names in choices if taken.isdisjoint(names))
