"""Excel workbooks."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, cast
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from ..records import Dialogue, Table
from .columns import plain_name
from .source import Source
from .tables import find_header, read_table

Rows = list[list[Any]]
Ranges = list[tuple[tuple[int, int], tuple[int, int]]]  # the first and last (row, column) of each
MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')


def read_xlsx(source: Source) -> Iterator[Dialogue]:
    """Read each visible sheet that has text, and speakers too if another has them."""
    sheets = _load_sheets(source)
    headers = {name: find_header(rows, source.columns) for name, (rows, _, _) in sheets.items()}
    visible = [header for name, header in headers.items() if sheets[name][2]]
    best = max(visible, key=lambda header: header.fit).roles if visible else {}
    found: list[tuple[str, Dialogue]] = []
    for name, header in headers.items():
        (rows, merged, shown), first, place = sheets[name], header.row + 1, f"sheet {name!r}"
        if shown and header.roles.keys() >= best.keys() & {"text", "speaker"}:
            _fill_down(rows, merged, header.row, header.roles.get("text", []))
            numbered = list(enumerate(rows[first:], first + 1))
            found += [(name, dialogue) for dialogue in read_table(source, header, numbered.copy, name)]
            continue
        reason = "it lacks the text or speaker column" if shown else "a hidden sheet"
        source.set_aside(place, " ".join(str(cell) for row in rows for cell in row), reason)
        if len(rows) > first:
            source.doubt(name, f"not read: {reason}; to read it, save it as a file of its own", place)
    _unite(source, found)
    return (dialogue for _, dialogue in found)


def _unite(source: Source, found: list[tuple[str, Dialogue]]) -> None:
    """Make one table of the sheets: distinct ids, one header, and positions that run on."""
    ids = Counter(dialogue.id for _, dialogue in found)
    names: dict[tuple[str, int], str] = {}
    placed, done = [], 0
    for sheet, own in groupby(found, itemgetter(0)):
        before = done
        for _, dialogue in own:
            if ids[dialogue.id] > 1:
                dialogue.id = f"{sheet}/{dialogue.id}"
            elif dialogue.id == sheet and len(found) == 1:
                dialogue.id = source.stem
            table = cast(Table, dialogue.table)
            plain = [*map(plain_name, table.header)]
            keys = [(name, plain[:at].count(name)) for at, name in enumerate(plain)]
            names |= {key: name for key, name in zip(keys, table.header) if key not in names}
            table.positions = [before + position for position in table.positions]
            done += len(table.rows)
            placed.append((table, keys))
    for table, keys in placed:
        table.header, table.text_column = [*names.values()], [*names].index(keys[table.text_column])
        keyed = (dict(zip(keys, row)) for row in table.rows)
        table.rows = [[cells.get(key, "") for key in names] for cells in keyed]


def _fill_down(rows: Rows, merged: Ranges, header_row: int, text_columns: list[int]) -> None:
    """A merged cell's value holds for each of its rows, except that text is said only once."""
    filled_to: dict[int, int] = {}
    for (top, column), (bottom, _) in sorted(merged):
        if top > filled_to.get(column, header_row) and column < len(rows[0]) and column not in text_columns:
            filled_to[column] = bottom
            for row in rows[top + 1 : bottom + 1]:
                if row.count("") < len(row):
                    row[column] = rows[top][column]


def _load_sheets(source: Source) -> dict[str, tuple[Rows, Ranges, bool]]:
    """Each filled sheet's rows, its merged cells, and whether it is visible."""
    sheets = {}
    with source.parsing("an xlsx workbook"), source.path.open("rb") as file:
        _check_area(source)
        book = CalamineWorkbook.from_filelike(file)
        for about in book.sheets_metadata:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
            if rows := [[*map(_whole, row)] for row in sheet.to_python(skip_empty_area=False)]:
                sheets[about.name] = rows, sheet.merged_cell_ranges, about.visible == SheetVisibleEnum.Visible
    return sheets


def _whole(cell: Any) -> Any:
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def _check_area(source: Source) -> None:
    with ZipFile(source.path) as archive:
        area = 0
        for name in archive.namelist():
            if "worksheets/" in name and (cells := _FILLED_CELL.findall(archive.read(name))):
                # A sheet is loaded as a rectangle, so one far cell costs as much as filling it.
                letters = max({column for column, _ in cells}, key=lambda column: (len(column), column))
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
                area += width * max(int(row) for _, row in cells)
    if area > MAX_CELLS:
        raise source.error(f"its sheets span more than the limit of {MAX_CELLS:,} cells; save it as CSV")
