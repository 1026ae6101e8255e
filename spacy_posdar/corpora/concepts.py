"""Coarse concepts that several schemes share, for scoring a model against another scheme's labels."""

from importlib.resources import files


def concepts(scheme: str) -> dict[str, str]:
    """The concept of each label that has one, in `general`, `conversation`, `meeting` or `mrda` (its full set)."""
    _, *rows = map(str.split, (files(__package__) / "concepts.tsv").read_text(encoding="utf-8").splitlines())
    if found := {label: concept for name, label, concept in rows if name == scheme}:
        return found
    raise KeyError(f"No concepts for the scheme {scheme!r}")
