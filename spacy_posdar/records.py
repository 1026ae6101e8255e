"""The one record of something said, from reader to writer. It knows no model."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

_OFFSET = itemgetter(0)


@dataclass(slots=True)
class Utterance:
    """A turn as it was read, or an act that a corpus's coders or a model found in one."""

    speaker: str | None
    text: str
    label: str | None = None
    # The timed pieces (cues or words) of `text`, in order: (character offset, start, end), in seconds.
    times: list[tuple[int, float | None, float | None]] = field(default_factory=list)
    # Where it came from: its index in `Table.rows`, and the input's other fields, its own id among them.
    row: int | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    # Of an act: the number of its turn, and where it starts in that turn's text.
    turn: int | None = None
    offset: int | None = None
    # Of an act: the index in its dialogue of the act that it responds to, and its label's probability.
    responds_to: int | None = None
    confidence: float | None = None

    @property
    def start(self) -> float | None:
        return self.times[0][1] if self.times else None

    @property
    def end(self) -> float | None:
        return self.times[-1][2] if self.times else None

    def piece(self, start_char: int, end_char: int, turn: int) -> "Utterance":
        """That part of this turn, which is its dialogue's `turn`th, with the turn's row and fields."""
        times = [(0, *self.time_of(start_char, end_char))] if self.times else []
        text = self.text[start_char:end_char]
        return Utterance(self.speaker, text, None, times, self.row, self.fields, turn, start_char)

    def time_of(self, start_char: int, end_char: int) -> tuple[float | None, float | None]:
        """When `text[start_char:end_char]` starts and ends. Inside a cue, time goes by characters."""
        if not self.times:
            return None, None
        return self._time_at(start_char, start_char), self._time_at(end_char, end_char - 1)

    def _time_at(self, position: int, char: int) -> float | None:
        index = max(bisect_right(self.times, char, key=_OFFSET) - 1, 0)
        offset, start, end = self.times[index]
        stop = self.times[index + 1][0] - 1 if index + 1 < len(self.times) else len(self.text)
        if position <= offset:
            return start
        if position >= stop:
            return end
        if start is None or end is None:
            return None
        return round(start + (end - start) * (position - offset) / (stop - offset), 3)


@dataclass(slots=True)
class Table:
    """One dialogue's share of a table, as it came in, so that it can be written again with more columns.

    The dialogues of a file have the same `header`, and every non-empty row below it is in the `rows` of
    exactly one of them. Rows are as wide as the header, and hold strings (CSV) or a spreadsheet's own values.
    `positions[i]` is the place of `rows[i]` in the file, and the places count 0, 1, 2... without gaps.
    So to restore the file's order, keep rows in a dict by position and, after each dialogue, write out
    the next position for as long as it is there. `Utterance.row` says which row a turn is; turns may be in
    another order than rows, and a row without text has no turn.
    """

    header: list[str]
    rows: list[list[object]]
    positions: list[int] = field(default_factory=list)
    text_column: int = 0


@dataclass(slots=True)
class Dialogue:
    """One conversation. It iterates as `(speaker, text)` pairs, which `make_dialogue` takes."""

    id: str
    utterances: list[Utterance]
    language: str | None = None
    table: Table | None = None
    # The input's fields that belong to the whole dialogue, such as an agent's id.
    fields: dict[str, Any] = field(default_factory=dict)
    # Whether its acts' links are known, so that a question which none points at went unanswered.
    linked: bool = False

    @property
    def turns(self) -> list[Utterance]:
        """The utterances of a dialogue as it was read: no model has cut them yet."""
        return self.utterances

    def __iter__(self) -> Iterator[tuple[str | None, str]]:
        return ((utterance.speaker, utterance.text) for utterance in self.utterances)

    def by_turn(self) -> list[list[Utterance]]:
        """The acts of each turn. Where they do not name it, a turn is all that one speaker says in a row."""
        runs = groupby(self.utterances, lambda act: (act.turn, act.speaker))
        return [list(acts) for _, acts in runs]

    def as_turns(self) -> "Dialogue":
        """These acts' speech as a model gets it: whole turns, with nothing that is known about them."""
        return Dialogue(self.id, [Utterance(acts[0].speaker, join_acts(acts)[0]) for acts in self.by_turn()])


def join_acts(acts: list[Utterance]) -> tuple[str, list[int]]:
    """The text of the turn that these acts make up, and where each starts in it."""
    parts: list[str] = []
    starts, end = [], 0
    for number, act in enumerate(acts):
        # Languages without spaces have none between their sentences either.
        gap = " " if number and act.offset != (acts[number - 1].offset or 0) + len(parts[-1]) else ""
        parts += [gap, act.text]
        starts.append(end + len(gap))
        end = starts[-1] + len(act.text)
    return "".join(parts), starts
