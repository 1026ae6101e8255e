"""Our own tagged output as acts again, with whatever its user has corrected."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..labels import group_of
from ..records import Dialogue, Utterance
from .docs import as_dialogues

# The field with an act's `index` in its file, where deleted rows have made that differ from its place.
SAVED_INDEX = "posdar_index"
_OURS = re.compile(r"(posdar(\d*)_)?(act|group|confidence|index|responds_to)")
# A model that links has linked something within this many acts.
_ACTS_WITHOUT_LINKS = 5000


def saved_acts(dialogue: Dialogue, source: str) -> Dialogue | None:
    """The acts in what a reader made of our JSONL or table, or None if it is an untagged transcript."""
    rows = dialogue.utterances
    names = _our_columns(tuple(rows[0].fields)) if rows else {}
    if not names:
        return None
    # Others' tables have an `act` and a `group` too.
    surely_ours = "confidence" in names or "responds_to" in names or names["act"].startswith("posdar")
    if not (surely_ours or any(group_of(str(row.fields.get(names["act"]))) for row in rows)):
        return None

    def number(row: Utterance, role: str) -> Any:
        value = row.fields.get(names.get(role, ""))
        if value is None or isinstance(value, int | float):
            return value
        try:
            return float(value.replace(",", ".")) if value.strip() else None
        except (ValueError, AttributeError):
            place = f"{source}, dialogue {dialogue.id!r}, at {row.text[:40]!r}"
            raise InputError(f"{place}: {names[role]} is {value!r}, which is not a number") from None

    # A row that was added without an index stays below the row above it.
    indexed, index = [], -1
    for row in sorted(rows, key=lambda row: row.row or 0):
        own = number(row, "index")
        index = index if own is None else own
        indexed.append((index, own, row))
    indexed.sort(key=lambda entry: entry[0])
    acts: list[Utterance] = []
    ours = set(names.values())
    places: dict[float, int] = {}
    for _, own, row in indexed:
        label, stale = _label(row.fields.get(names["act"]), row.fields.get(names.get("group", "")))
        fields = {name: value for name, value in row.fields.items() if name not in ours}
        if own is not None and own != len(acts):
            fields[SAVED_INDEX] = int(own)
        act = Utterance(row.speaker, row.text, label, row.times, fields=fields)
        act.responds_to = places.get(number(row, "responds_to"))
        act.confidence = None if stale else number(row, "confidence")
        if own is not None:
            places[own] = len(acts)
        acts.append(act)
    linked = "responds_to" in names and "index" in names
    return replace(dialogue, utterances=acts, table=None, linked=linked)


def read_docbin(path: Path) -> Iterator[Dialogue]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    packed = path.read_bytes()
    try:
        yield from as_dialogues(DocBin().from_bytes(packed).get_docs(Vocab()))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not a DocBin of tagged dialogues: {error}") from None


def with_links_settled(dialogues: Iterable[Dialogue]) -> Iterator[Dialogue]:
    """A model without links writes an empty `responds_to`, and so does one that found no answer in a short chat.

    So dialogues that may have links are held back until one of them shows a link, or too many show none.
    """
    held: list[Dialogue] = []
    seen_link, acts_held = False, 0
    for dialogue in dialogues:
        seen_link = seen_link or any(act.responds_to is not None for act in dialogue.utterances)
        held.append(dialogue)
        acts_held += len(dialogue.utterances)
        if seen_link or acts_held > _ACTS_WITHOUT_LINKS:
            yield from held if seen_link else (replace(one, linked=False) for one in held)
            held, acts_held = [], 0
    yield from (replace(one, linked=False) for one in held)


@lru_cache(maxsize=64)
def _our_columns(fields: tuple[str, ...]) -> dict[str, str]:
    """The field in each role. A table that was tagged twice has the later columns under the later prefix."""
    found: dict[int, dict[str, str]] = {}
    for name in fields:
        if match := _OURS.fullmatch(name.strip().lower()):
            found.setdefault(int(match[2] or 1) if match[1] else 0, {})[match[3]] = name

    def latest(*roles: str) -> dict[str, str]:
        names = found.get(max((rank for rank in found if roles[0] in found[rank]), default=0), {})
        return {role: names[role] for role in roles if role in names}

    names = latest("act", "group", "confidence") | latest("responds_to", "index")
    return names if "act" in names else {}


def _label(act: object, group: object) -> tuple[str | None, bool]:
    """The label in an `act` cell, and whether the cells beside it were written for another."""
    label = "" if act is None else str(act).strip()
    # A row with a group had a bundled label, so "Wh question" there is a correction and no label of the user's own.
    if group and not group_of(label) and group_of(respelt := re.sub(r"[\s-]+", "_", label.lower())):
        label = respelt
    return label or None, bool(group) and group != group_of(label)
