"""Gather the rows of each dialogue from a file that is too large to hold."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, pairwise
from typing import TypeVar

from ..records import Utterance

Row = TypeVar("Row")


def gather(rows: Callable[[], Iterable[tuple[str, Row]]]) -> Iterator[tuple[str, list[Row]]]:
    """Group `(dialogue id, row)` pairs, in order of first appearance, holding only unfinished dialogues.

    `rows` is called twice. The first pass finds where each dialogue ends, and any fault in the file.
    """
    last_row = {key: index for index, (key, _) in enumerate(rows())}
    waiting: OrderedDict[str, list[Row]] = OrderedDict()
    for index, (key, row) in enumerate(rows()):
        waiting.setdefault(key, []).append(row)
        if last_row.get(key) == index:
            while waiting and last_row.get(next(iter(waiting)), index + 1) <= index:
                yield waiting.popitem(last=False)
    yield from waiting.items()


def in_spoken_order(turns: list[Utterance]) -> list[Utterance]:
    """Undo a sort by speaker or by newest first. Any other order is taken to be meant."""
    if turns and "act" in turns[0].fields and all(type(turn.fields.get("index")) is int for turn in turns):
        return sorted(turns, key=lambda turn: turn.fields["index"])  # our own output
    starts = [turn.times[0][1] for turn in turns if turn.times and turn.times[0][1] is not None]
    if len(starts) < len(turns) or starts == sorted(starts):
        return turns
    if all(earlier >= later for earlier, later in pairwise(starts)):
        return turns[::-1]
    runs = [speaker for speaker, _ in groupby(turn.speaker for turn in turns)]
    if 1 < len(runs) == len(set(runs)):
        return [turns[index] for index in sorted(range(len(turns)), key=starts.__getitem__)]
    return turns
