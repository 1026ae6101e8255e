"""The rows that every report is made from: one an utterance."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

from spacy_posdar.labels import group_of
from spacy_posdar.records import Dialogue

if TYPE_CHECKING:
    from spacy.tokens import Doc


class Row(TypedDict):
    dialogue: str
    index: int
    speaker: str | None
    text: str
    act: str
    group: str | None
    confidence: float | None
    start: float | None
    end: float | None


@dataclass(slots=True)
class Tagged:
    """A dialogue with its results. `table_rows[i]` is the index of `rows[i]` in its table, if any."""

    dialogue: Dialogue
    doc: "Doc"
    rows: list[Row]
    table_rows: list[int | None]


def collect_rows(dialogue: Dialogue, doc: "Doc") -> Tagged:
    """Pair the acts of `doc`, whose text is the dialogue's turns joined by newlines, with their times."""
    from spacy_posdar.acts import act_records

    tagged = Tagged(dialogue, doc, [], [])
    turns = iter(dialogue.turns)
    offset = next_offset = 0
    for index, (first, last, speaker, label, confidence) in enumerate(act_records(doc)):
        while first >= next_offset:
            turn = next(turns)
            offset, next_offset = next_offset, next_offset + len(turn.text) + 1
        place = first - offset, last - offset
        text, times = turn.text[slice(*place)], turn.time_of(*place)
        tagged.table_rows.append(turn.row)
        tagged.rows.append(make_row(dialogue.id, index, speaker, text, label, confidence, times))
    return tagged


def make_row(
    dialogue: str,
    index: int,
    speaker: str | None,
    text: str,
    label: str,
    confidence: float | None,
    times: tuple[float | None, float | None],
) -> Row:
    return {
        "dialogue": dialogue,
        "index": index,
        "speaker": speaker,
        "text": text,
        "act": label,
        "group": group_of(label),
        "confidence": None if confidence is None else round(confidence, 4),
        "start": times[0],
        "end": times[1],
    }
