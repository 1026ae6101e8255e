"""Take Docs wherever records are taken."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from ..records import Dialogue

if TYPE_CHECKING:
    from spacy.tokens import Doc

Tagged: TypeAlias = "Doc | Dialogue | Iterable[Doc | Dialogue] | Mapping[str, Doc | Dialogue]"


def as_dialogues(tagged: Tagged) -> Iterator[Dialogue]:
    """One, several, or a mapping from their names. A Doc without an id is named by its place."""
    if isinstance(tagged, Dialogue) or hasattr(tagged, "spans"):
        tagged = [tagged]  # type: ignore[list-item]
    named = tagged.items() if isinstance(tagged, Mapping) else ((None, item) for item in tagged)
    for number, (name, item) in enumerate(named, 1):
        dialogue = item if isinstance(item, Dialogue) else _from_doc(item)
        name = dialogue.id or f"Dialogue {number}" if name is None else str(name)
        if dialogue.utterances and not any(act.label for act in dialogue.utterances):
            raise ValueError(
                f"{name} is not tagged: pass it through a pipeline with a dialogue_act_tagger first"
            )
        yield dialogue if name == dialogue.id else replace(dialogue, id=name)


def _from_doc(doc: "Doc") -> Dialogue:
    from ..doc.gold import dialogue_of

    if not hasattr(doc, "spans"):
        raise TypeError(f"expected a tagged Doc or a Dialogue, got {type(doc).__name__}")
    dialogue = dialogue_of(doc)
    dialogue.id = doc.user_data.get("dialogue", dialogue.id)
    dialogue.fields = dict(doc.user_data.get("fields", {}))
    acts = dialogue.utterances
    # These go by place, so they no longer fit once spans have been split or merged.
    if len(times := doc.user_data.get("times", ())) == len(acts):
        for act, (start, end) in zip(acts, times):
            act.times = [(0, start, end)]
    if len(fields := doc.user_data.get("act_fields", ())) == len(acts):
        for act, own in zip(acts, fields):
            act.fields = own
    return dialogue
