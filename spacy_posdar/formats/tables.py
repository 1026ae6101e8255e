"""Dialogues from the rows of a table, whichever kind of file held them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from ..records import Dialogue, Table, Utterance
from .columns import Columns, find_columns, match_columns
from .fields import record_turns, spent_fields
from .grouping import gather
from .source import MAX_UTTERANCE_CHARS, Source
from .values import json_ready, one_line

HEADER_WITHIN_ROWS = 50
NumberedRow = tuple[int, list[Any]]  # with the number that its user sees
_OUR_NUMBERS = re.compile(r"(?:posdar\d*_)?(?:index|responds_to|confidence)")


class Header(NamedTuple):
    row: int
    names: list[str]
    roles: dict[str, list[int]]
    above: list[list[str]]

    @property
    def fit(self) -> tuple[bool, int, int]:
        return "text" in self.roles, len(self.roles), sum(map(bool, self.names))


def find_header(rows: Iterable[Sequence[object]], columns: Columns) -> Header:
    """The first row that names columns. Data can hold such names too, so a later row needs more to show."""
    top = [
        [cell if isinstance(cell, str) else one_line(cell) for cell in row]
        for row in islice(rows, HEADER_WITHIN_ROWS)
    ]
    best = Header(0, [], {}, [])
    for index, names in enumerate(top):
        header = Header(index, names, match_columns(names, columns), top[:index])
        (has_text, roles, width), (had_text, best_roles, best_width) = header.fit, best.fit
        if had_text and best_roles > 1:
            break
        if has_text and best_width > 1:
            at = header.roles["text"][0]
            recurs = any(other != names and other[at : at + 1] == [names[at]] for other in top)
            wins = roles > best_roles and not recurs and (width > best_width or roles > 1)
        else:
            wins = (roles > 1 or width > best_width) and (header.fit > best.fit or best_width == 1 < roles)
        best = header if wins else best
    return best


def read_table(
    source: Source, header: Header, rows: Callable[[], Iterable[NumberedRow]], sheet: str | None = None
) -> Iterator[Dialogue]:
    """The dialogues in the rows below `header`."""
    names, row_word = header.names, f"sheet {sheet!r}, row" if sheet else "row"
    if not names:
        return
    try:
        found = find_columns(names, source.columns, source.labelled)
    except LookupError as error:
        raise source.error(str(error), f"{row_word} {header.row + 1}") from None
    for number, title in enumerate(header.above, 1):
        place = f"{row_word} {number}"
        if any(title):
            source.set_aside(place, " ".join(title), "above the header")
        if sum(map(bool, title)) >= max(header.fit[2], 2):
            source.doubt("header", f"set aside, since row {header.row + 1} is the header", place)
    used = {role: names[at] for role, at in found.items()}
    spent = spent_fields(used)
    others = [(at, name) for at, name in enumerate(names) if name.strip() and name not in spent]
    ours = [*filter(_OUR_NUMBERS.fullmatch, names)] if {"act", "posdar_act"} & {*names} else []
    for key, owned in gather(lambda: _owned_rows(source, names, rows(), found, sheet or source.stem)):
        timed = []
        for index, (_, row, number, spoken) in enumerate(owned):
            if not spoken:
                source.set_aside(f"{row_word} {number}", " ".join(map(one_line, row)), "a row without speech")
                continue
            cells = {role: row[at] for role, at in found.items()}
            text, speaker = _typed(one_line(cells["text"])), _typed(one_line(cells.get("speaker")))
            fields = {name: _typed(json_ready(row[at])) for at, name in others}
            for name in ours:  # CSV has made text of the numbers in our own output.
                with suppress(ValueError, TypeError):
                    fields[name] = None if fields[name] == "" else json.loads(fields[name])
            label = _typed(one_line(cells.get("label")))
            turn = Utterance(speaker or None, text, label or None, row=index, fields=fields)
            place = f"dialogue {key!r}, {row_word} {number}"
            timed.append((turn, cells.get("start"), cells.get("end"), place))
        turns = record_turns(source, timed, used)
        if len(turns) > 2 and all(turn.text.isdigit() for turn in turns):
            source.doubt(
                "text", f"the column {used['text']!r} holds only numbers; name another with --text-column"
            )
        table = Table(names, [row[1] for row in owned], [row[0] for row in owned], found["text"])
        yield Dialogue(key, turns, table=table)


def _typed(cell: Any) -> Any:
    """Drop the apostrophe that keeps a spreadsheet from taking text for a formula."""
    return cell[1:] if isinstance(cell, str) and cell.startswith(("'=", "'+", "'-", "'@")) else cell


def _owned_rows(
    source: Source, header: list[str], rows: Iterable[NumberedRow], found: dict[str, int], default_id: str
) -> Iterator[tuple[str, tuple[int, list[Any], int, bool]]]:
    """Each non-empty row with its dialogue's id, its position, its number, and whether it holds speech."""
    width, text_at, dialogue_at = len(header), found["text"], found.get("dialogue")
    stated = owner = ""
    waiting = []
    filled = ((number, row) for number, row in rows if any(map(one_line, row)))
    for position, (number, row) in enumerate(filled):
        if len(row) != width:
            if any(map(one_line, row[width:])):
                cause = f"{len(row)} cells under a header of {width}; quote text that holds the separator"
                raise source.error(cause, f"row {number}")
            row = (row + [""] * width)[:width]
        text = str(row[text_at])
        if len(text) > MAX_UTTERANCE_CHARS:
            raise source.too_long(f"row {number}")
        if dialogue_at is not None and row != header:
            # An id that is given once, or in merged cells, holds for the rows below it.
            stated = _typed(one_line(row[dialogue_at])) or stated
        if spoken := bool(text.strip()) and (row != header or width == 1):
            owner = stated or default_id
        # Rows without speech go with their neighbours, so that a row of totals is no dialogue.
        waiting.append((position, row, number, spoken))
        if owner:
            yield from ((owner, entry) for entry in waiting)
            waiting = []
