"""CSV and TSV."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from ..records import Dialogue
from .source import MAX_UTTERANCE_CHARS, Source
from .tables import HEADER_WITHIN_ROWS, Header, NumberedRow, find_header, read_table


def find_separator(source: Source, head: str) -> tuple[Header, str]:
    """The separator that gives the most header-like row."""
    found = []
    for separator in [mark for mark in ",\t;|" if mark in head] or [","]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(islice(csv.reader(io.StringIO(head), delimiter=separator), HEADER_WITHIN_ROWS))
        found.append((find_header(rows, source.columns), separator))
    return max(found, key=lambda pair: pair[0].fit)


def _quotes_cells(source: Source) -> bool:
    """Spreadsheets quote tab-separated text; most other programs write quotation marks as they are."""
    rows = csv.reader(source.lines(newline=""), delimiter="\t", strict=True)
    try:
        # A "cell" with both a tab and a line break is several rows between two spoken quotation marks.
        return not any("\t" in cell.partition("\n")[2] for row in rows for cell in row if "\n" in cell)
    except csv.Error:
        return False


def read_delimited(source: Source) -> Iterator[Dialogue]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_UTTERANCE_CHARS))
    header, separator = find_separator(source, source.head())
    padded = len(header.names) > 1 and all(name.startswith(" ") for name in header.names[1:])
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": padded, "strict": True}
    if separator == "\t":
        dialect["quoting"] = csv.QUOTE_MINIMAL if _quotes_cells(source) else csv.QUOTE_NONE

    def rows() -> Iterator[NumberedRow]:
        lines = source.lines(newline="")
        deque(islice(csv.reader(lines, delimiter=separator), header.row + 1), maxlen=0)
        number = header.row + 1
        try:
            for number, row in enumerate(csv.reader(lines, **dialect), header.row + 2):
                yield number, row
        except csv.Error as error:
            if "limit" in str(error):
                raise source.too_long(f"row {number + 1}") from None
            cause = "a quotation mark is not closed, or not doubled inside quoted text"
            raise source.error(cause, f"row {number + 1}") from None

    return read_table(source, header, rows)
