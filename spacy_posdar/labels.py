"""What the labels of the bundled models mean. Cheap to import: no spaCy, no torch."""

import csv
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

GROUPS = ("statement", "feedback", "question", "answer", "stance", "action", "social", "other")
SCHEMES = ("general", "conversation", "meeting")
DEFAULT_SCHEME = "general"


@dataclass(frozen=True)
class Label:
    """One dialogue act. `code` is its name in the data: the labelling guide, SwDA or AMI."""

    label: str
    code: str
    group: str
    definition: str
    example: str
    # The communicative functions of ISO 24617-2 that it covers, the main one first. Some labels have none.
    iso_functions: tuple[str, ...]


def glossary(scheme: str = DEFAULT_SCHEME) -> list[Label]:
    """Every label of a scheme, in the order of `GROUPS`."""
    if scheme not in SCHEMES:
        raise KeyError(f"Unknown label scheme {scheme!r}; expected one of {', '.join(SCHEMES)}")
    return list(_glossaries()[scheme])


def explain(label: str, scheme: str = DEFAULT_SCHEME) -> Label:
    """The entry for a label or a corpus code, in any letter case.

    `scheme` is searched first, and then the others in the order of `SCHEMES`.
    """
    entries = [*glossary(scheme), *_all_entries()]
    by_name = {name: entry for entry in reversed(entries) for name in (entry.label, entry.code)}
    name = label.strip().lower()
    if name not in by_name:
        nearest = get_close_matches(name, {entry.label for entry in entries}, n=1, cutoff=0)[0]
        raise KeyError(f"Unknown dialogue act {label!r}; the nearest is {nearest!r}")
    return by_name[name]


@cache
def group_of(label: str) -> str | None:
    """The group of a label spelled as a bundled model spells it, or None.

    A label has the same group in every scheme that has it. Codes and other letter cases give None:
    a user's own label "no" is not SwDA's code `no`.
    """
    return next((entry.group for entry in _all_entries() if entry.label == label), None)


def _all_entries() -> list[Label]:
    return [entry for entries in _glossaries().values() for entry in entries]


@cache
def _glossaries() -> dict[str, list[Label]]:
    lines = (files("spacy_posdar") / "labels.tsv").read_text(encoding="utf-8").splitlines()
    glossaries: dict[str, list[Label]] = {scheme: [] for scheme in SCHEMES}
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        scheme, functions = row.pop("scheme"), tuple(row.pop("iso_functions").split())
        glossaries[scheme].append(Label(**row, iso_functions=functions))
    return glossaries
