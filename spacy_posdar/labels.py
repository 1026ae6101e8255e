"""What the labels of the bundled models mean. Cheap to import: no spaCy, no torch."""

import csv
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

GROUPS = ("statement", "feedback", "question", "answer", "stance", "action", "social", "other")
SCHEMES = ("general", "conversation", "meeting")


@dataclass(frozen=True)
class Label:
    """One dialogue act. `code` is its name in the corpus: SwDA for conversations, AMI for meetings."""

    label: str
    code: str
    group: str
    definition: str
    example: str


def glossary(scheme: str = "conversation") -> list[Label]:
    """Every label of a scheme, in the order of `GROUPS`."""
    if scheme not in SCHEMES:
        raise KeyError(f"Unknown label scheme {scheme!r}; expected {' or '.join(SCHEMES)}")
    return list(_glossaries()[scheme])


def explain(label: str, scheme: str = "conversation") -> Label:
    """The entry for a label or a corpus code, in any letter case.

    Both schemes are searched; `scheme` decides where a name is in both.
    """
    entries = [*_all_entries(), *glossary(scheme)]
    by_name = {name: entry for entry in entries for name in (entry.label, entry.code)}
    name = label.strip().lower()
    if name not in by_name:
        nearest = get_close_matches(name, {entry.label for entry in entries}, n=1, cutoff=0)[0]
        raise KeyError(f"Unknown dialogue act {label!r}; the nearest is {nearest!r}")
    return by_name[name]


@cache
def group_of(label: str) -> str | None:
    """The group of a label spelled as a bundled model spells it, or None.

    Codes and other letter cases give None: a user's own label "no" is not SwDA's code `no`.
    """
    return next((entry.group for entry in _all_entries() if entry.label == label), None)


def _all_entries() -> list[Label]:
    return [entry for entries in _glossaries().values() for entry in entries]


@cache
def _glossaries() -> dict[str, list[Label]]:
    lines = (files("spacy_posdar") / "labels.tsv").read_text(encoding="utf-8").splitlines()
    glossaries: dict[str, list[Label]] = {scheme: [] for scheme in SCHEMES}
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        glossaries[row.pop("scheme")].append(Label(**row))
    return glossaries
