"""Acts as flat rows: our fields, then the input's own."""

from typing import Any

from spacy_posdar.labels import group_of
from spacy_posdar.records import Dialogue

COLUMNS = (
    "dialogue", "index", "speaker", "text", "act", "group", "confidence", "start", "end", "responds_to",
)  # fmt: skip


def rows_of(dialogue: Dialogue, first_index: int = 0) -> list[dict[str, Any]]:
    """One row an act."""
    names, shared = _name_fields(dialogue)
    rows = []
    for index, act in enumerate(dialogue.utterances, first_index):
        row = {
            "dialogue": dialogue.id,
            "index": index,
            "speaker": act.speaker,
            "text": act.text,
            "act": act.label,
            "group": group_of(act.label),
            "confidence": act.confidence and round(act.confidence, 4),
            "start": act.start,
            "end": act.end,
            "responds_to": act.responds_to,
            **shared,
        }
        for name, value in act.fields.items():
            row[names[name]] = value
        rows.append(row)
    return rows


def _name_fields(dialogue: Dialogue) -> tuple[dict[str, str], dict[str, Any]]:
    """What each of the acts' fields is called in a row, and the dialogue's fields under their names there.

    A name like ours, in any case, gets "input_". A dialogue's that its acts have too gets "input_dialogue_".
    """
    own = dict.fromkeys(name for act in dialogue.utterances for name in act.fields)
    taken = {*own, *dialogue.fields}

    def prefixed(prefix: str, name: str) -> str:
        while name in taken:
            name = prefix + name
        taken.add(name)
        return name

    def apart(name: str) -> str:
        return prefixed("input_", name) if name.strip().lower() in COLUMNS else name

    names = {name: apart(name) for name in own}
    return names, {
        prefixed("input_dialogue_", name) if name in own else apart(name): value
        for name, value in dialogue.fields.items()
    }
