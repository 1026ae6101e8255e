"""Dialogues from the rows of a table, whichever kind of file held them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..records import Dialogue, Table, Utterance
from .columns import Columns, find_columns, match_columns
from .grouping import gather, in_spoken_order
from .source import MAX_UTTERANCE_CHARS, Source
from .times import read_spans, unit_of
from .values import one_line

HEADER_WITHIN_ROWS = 50
# The dialogue's id if the row has none, the row's number as its user sees it, and its cells.
NumberedRow = tuple[str, int, list[Any]]


class Header(NamedTuple):
    """The row that looks most like a header. Of two, the one with the greater `fit` is the better."""

    fit: tuple[int, int]
    row: int
    names: list[str]


def find_header(rows: Iterable[Sequence[object]], columns: Columns) -> Header:
    """Pass over titles and empty rows."""
    best = Header((0, 0), 0, [])
    for index, row in zip(range(HEADER_WITHIN_ROWS), rows):
        names = [cell if isinstance(cell, str) else one_line(cell) for cell in row]
        roles = match_columns(names, columns)
        filled = sum(map(bool, names))
        # A row of data can be wider than its header, so width counts only against titles.
        fit = (len(roles) if filled > 1 or "text" in roles else 0, min(filled, 2))
        if fit > best.fit:
            best = Header(fit, index, names)
        if len(roles) > 2 and "text" in roles:
            break
    return best


def read_table(
    source: Source, header: Header, rows: Callable[[], Iterable[NumberedRow]], time_unit: float | None = None
) -> Iterator[Dialogue]:
    """The dialogues in the rows below `header`."""
    if not header.names:
        return
    try:
        found = find_columns(header.names, source.columns, source.labelled)
    except LookupError as error:
        raise source.error(str(error), f"row {header.row + 1}") from None
    units = [time_unit] * 2 if time_unit else time_units(header.names, found)
    text_at = found["text"]
    for key, owned in gather(lambda: _owned_rows(source, header.names, rows(), found)):
        said = [(index, row, number) for index, (_, row, number) in enumerate(owned) if number]
        turns = [make_turn(_typed(one_line(row[text_at])), row, found, index) for index, row, _ in said]
        if fault := add_times(turns, [time_cells(row, found) for _, row, _ in said], units):
            source.warn_once(fault[1], f"dialogue {key!r}, row {said[fault[0]][2]}")
        table = Table(header.names, [row for _, row, _ in owned], [position for position, _, _ in owned])
        yield Dialogue(key, in_spoken_order(turns), table=table)


def make_turn(text: str, cells: Sequence[object], found: dict[str, int], row: int | None = None) -> Utterance:
    turn = Utterance(None, text, row=row)
    if "speaker" in found:
        turn.speaker = _typed(one_line(cells[found["speaker"]])) or None
    if "label" in found:
        label = cells[found["label"]]
        turn.label = _typed(label.strip() if isinstance(label, str) else one_line(label)) or None
    return turn


def time_cells(cells: Sequence[object], found: dict[str, int]) -> tuple[object, object]:
    start, end = (cells[found[role]] if role in found else None for role in ("start", "end"))
    return start, end


def time_units(names: Sequence[str], found: dict[str, int]) -> list[float]:
    return [unit_of(str(name)) for name in time_cells(names, found)]


def add_times(
    turns: list[Utterance], cells: list[tuple[object, object]], units: list[float]
) -> tuple[int, str] | None:
    """Give one dialogue's turns their times. Returns the index of the first unreadable one, and a warning."""
    if cells.count((None, None)) == len(cells):
        return None
    spans, fault = read_spans(cells, units)
    for turn, span in zip(turns, spans):
        if span != (None, None):
            turn.times.append((0, *span))
    return fault and (fault[0], f"{fault[1]}; such times are left blank")


def _typed(text: str) -> str:
    """Drop the apostrophe that keeps a spreadsheet from taking text for a formula."""
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


def _owned_rows(
    source: Source, header: list[str], rows: Iterable[NumberedRow], found: dict[str, int]
) -> Iterator[tuple[str, tuple[int, list[Any], int]]]:
    """Each non-empty row with its dialogue's id, its position, and its number if it holds speech, else 0."""
    width, text_at, dialogue_at = len(header), found["text"], found.get("dialogue")
    position, stated, owner = 0, "", None
    leading: list[tuple[int, list[Any], int]] = []
    for default_id, number, row in rows:
        if len(row) != width:
            if any(map(one_line, row[width:])):
                cause = f"{len(row)} cells under a header of {width}; quote text that holds the separator"
                raise source.error(cause, f"row {number}")
            row = (row + [""] * width)[:width]
        text = str(row[text_at])
        if len(text) > MAX_UTTERANCE_CHARS:
            raise source.too_long(f"row {number}")
        spoken = bool(text.strip())
        if not spoken and not any(map(one_line, row)):
            continue
        if row == header:
            spoken = False
        elif dialogue_at is not None:
            # An id that is given once, or in merged cells, holds for the rows below it.
            stated = _typed(one_line(row[dialogue_at])) or stated
        if spoken:
            owner = stated or default_id
        # Rows without speech go with their neighbours, so that a row of totals is no dialogue.
        if owner is None:
            leading.append((position, row, number * spoken))
        else:
            if leading:
                yield from ((owner, waiting) for waiting in leading)
                leading = []
            yield owner, (position, row, number * spoken)
        position += 1
