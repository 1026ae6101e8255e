"""Excel workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ..records import Dialogue
from .columns import match_columns
from .source import Source
from .tables import NumberedRow, find_header, read_table

Rows = list[list[Any]]
Ranges = list[tuple[tuple[int, int], tuple[int, int]]]  # the first and last (row, column) of each
MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')


def read_xlsx(source: Source) -> Iterator[Dialogue]:
    """Read the sheet that looks most like a transcript, and every other with the same columns."""
    sheets, merged = _load_sheets(source)
    headers = {name: find_header(rows, source.columns) for name, rows in sheets.items()}
    if not headers:
        return iter(())
    best = max(headers, key=lambda name: headers[name].fit)
    alike = [name for name, header in headers.items() if header.names == headers[best].names]
    for name, header in headers.items():
        if name not in alike and {"speaker", "text"} <= match_columns(header.names, source.columns).keys():
            cause = f"its columns differ from those of sheet {best!r}; save each sheet as a file of its own"
            raise source.error(cause, f"sheet {name!r}")

    for name in alike:
        texts = match_columns(headers[name].names, source.columns).get("text", [])
        _fill_down(sheets[name], merged[name], headers[name].row, texts)

    def rows() -> Iterator[NumberedRow]:
        for name in alike:
            first = headers[name].row + 1
            for number, row in enumerate(sheets[name][first:], first + 1):
                yield name if len(alike) > 1 else source.stem, number, row

    return read_table(source, headers[best], rows)


def _fill_down(rows: Rows, merged: Ranges, header_row: int, text_columns: list[int]) -> None:
    """A merged cell's value holds for each of its rows, except that text is said only once."""
    filled_to: dict[int, int] = {}
    for (top, column), (bottom, _) in sorted(merged):
        if top > filled_to.get(column, header_row) and column < len(rows[0]) and column not in text_columns:
            filled_to[column] = bottom
            for row in rows[top + 1 : bottom + 1]:
                if row.count("") < len(row):
                    row[column] = rows[top][column]


def _load_sheets(source: Source) -> tuple[dict[str, Rows], dict[str, Ranges]]:
    try:
        _check_limits(source)
        with source.path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        loaded = {name: book.get_sheet_by_name(name, load_merged_cells=True) for name in names}
        sheets = {name: sheet.to_python(skip_empty_area=False) for name, sheet in loaded.items()}
        merged = {name: sheet.merged_cell_ranges for name, sheet in loaded.items()}
    except (zipfile.BadZipFile, zlib.error, CalamineError, RuntimeError) as error:
        cause = f"not an xlsx workbook, or a damaged or password-protected one ({error})"
        raise source.error(cause) from None
    sheets = {name: [[_whole(cell) for cell in row] for row in rows] for name, rows in sheets.items() if rows}
    return sheets, merged


def _whole(cell: Any) -> Any:
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def _check_limits(source: Source) -> None:
    with zipfile.ZipFile(source.path) as archive:
        source.check_size(sum(part.file_size for part in archive.infolist()), "the unpacked workbook")
        area = 0
        for name in archive.namelist():
            if "worksheets/" in name and (cells := _FILLED_CELL.findall(archive.read(name))):
                # A sheet is loaded as a rectangle, so one far cell costs as much as filling it.
                letters = max({column for column, _ in cells}, key=lambda column: (len(column), column))
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
                area += width * max(int(row) for _, row in cells)
    if area > MAX_CELLS:
        raise source.error(f"its sheets span more than the limit of {MAX_CELLS:,} cells; save it as CSV")
