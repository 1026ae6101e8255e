"""What the page's scripts are given. scripts/data.js unpacks it."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from spacy_posdar.analysis.counts import scheme_of
from spacy_posdar.analysis.exchanges import Exchange, find_actions, start_of
from spacy_posdar.analysis.lists import judged_questions
from spacy_posdar.labels import glossary, group_of
from spacy_posdar.records import Dialogue
from spacy_posdar.reports.colours import label_colours

_NO_LABEL = "(no label)"


def page_data(dialogues: Iterable[Dialogue]) -> dict[str, Any]:
    counts: Counter[str] = Counter()
    numbers: dict[str, int] = {}
    packed = []
    for dialogue in dialogues:
        counts.update(act.label or _NO_LABEL for act in dialogue.utterances)
        packed.append(_pack(dialogue, numbers))
    scheme = scheme_of(counts)
    definitions = {entry.label: entry.definition for entry in glossary(scheme)} if scheme else {}
    labels = [
        {
            "number": numbers[label],
            "name": label,
            "group": group_of(label),
            "definition": definitions.get(label, ""),
            "colour": f"rgb{colour}",
        }
        for label, colour in label_colours(label for label, _ in counts.most_common()).items()
    ]
    return {"labels": labels, "dialogues": packed}


def _pack(dialogue: Dialogue, labels: dict[str, int]) -> dict[str, Any]:
    acts = dialogue.utterances
    timed = any(act.times for act in acts)
    speakers: dict[str | None, int] = {}
    rows = [
        (
            speakers.setdefault(act.speaker, len(speakers)),
            labels.setdefault(act.label or _NO_LABEL, len(labels)),
            act.confidence and round(act.confidence, 2),
            start_of(acts, place) if timed else None,
            act.responds_to,
            act.text,
        )
        for place, act in enumerate(acts)
    ]
    return {
        "id": dialogue.id,
        "fields": _shared_fields(dialogue),
        "linked": dialogue.linked,
        "speakers": list(speakers),
        "rows": rows,
        "questions": _items(judged_questions(dialogue)),
        "actions": _items(find_actions(dialogue)),
    }


def _items(found: Iterable[tuple[Exchange, bool]]) -> list[tuple[Any, ...]]:
    return [(item.asked, item.quoted_replies(), routine, item.seconds_to_reply()) for item, routine in found]


def _shared_fields(dialogue: Dialogue) -> list[tuple[str, str]]:
    """The dialogue's own fields, and those in which all of its acts agree, such as a table's `agent_id`."""
    acts = dialogue.utterances
    shared = {
        name: value
        for name, value in (acts[0].fields if acts else {}).items()
        if all(act.fields.get(name) == value for act in acts)
    }
    fields = (dialogue.fields | shared).items()
    return [
        (name, str(value)) for name, value in fields if isinstance(value, str | int | float) and value != ""
    ]
