"""Results as one self-contained HTML page, for a browser or a notebook."""

import base64
import hashlib
import html
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, BinaryIO

from spacy_posdar.files import atomic_write
from spacy_posdar.labels import glossary, group_of
from spacy_posdar.records import Dialogue
from spacy_posdar.reports.colours import label_colours
from spacy_posdar.reports.escape import json_line, printable
from spacy_posdar.reports.rows import rows_of

if TYPE_CHECKING:
    from spacy.tokens import Doc


@dataclass(frozen=True)
class Page:
    """A finished page. It shows itself in a notebook."""

    html: str = field(repr=False)

    def save(self, path: str | Path) -> None:
        with atomic_write(path) as stream:
            stream.write(self.html.encode())

    def _repr_html_(self) -> str:
        # The frame keeps the notebook's styles and scripts apart from the page's.
        style = "width: 100%; height: 640px; border: 1px solid #8884; border-radius: 6px"
        frame = f'title="Dialogue acts" sandbox="allow-scripts" style="{style}"'
        return f'<iframe {frame} srcdoc="{html.escape(self.html)}"></iframe>'


def render(docs: "Doc | Iterable[Doc] | Mapping[str, Doc]", *, title: str | None = None) -> Page:
    """The page for a tagged Doc, for several, or for a mapping from dialogues' names to Docs."""
    from spacy.tokens import Doc

    from spacy_posdar.doc.gold import dialogue_of

    if isinstance(docs, Doc):
        docs = [docs]
    named = (
        docs.items()
        if isinstance(docs, Mapping)
        else (
            (doc.user_data.get("dialogue", f"Dialogue {number}"), doc) for number, doc in enumerate(docs, 1)
        )
    )
    results = []
    for name, doc in named:
        if "dialogue_acts" not in doc.spans:
            raise ValueError(
                f"{name} is not tagged: pass it through a pipeline with a dialogue_act_tagger first"
            )
        results.append(Dialogue(str(name), [act for act in dialogue_of(doc).utterances if act.label]))
    return _build(results, title)


def write_page(dialogues: Iterable[Dialogue], stream: BinaryIO) -> None:
    stream.write(_build(dialogues, None).html.encode())


def _build(results: Iterable[Dialogue], title: str | None) -> Page:
    named_rows = [(dialogue.id, rows_of(dialogue)) for dialogue in results]
    counts = Counter(row["act"] for _, rows in named_rows for row in rows)
    colours = label_colours(label for label, _ in counts.most_common())
    places = {label: place for place, label in enumerate(colours)}
    dialogues = []
    for name, rows in named_rows:
        speakers: dict[str | None, int] = {}
        packed = [
            (
                speakers.setdefault(row["speaker"], len(speakers)),
                places[row["act"]],
                row["confidence"],
                row["start"],
                row["text"],
            )
            for row in rows
        ]
        dialogues.append({"id": name, "speakers": list(speakers), "rows": packed})
    definitions = _definitions(set(colours))
    labels = [
        {
            "name": label,
            "group": group_of(label),
            "definition": definitions.get(label, ""),
            "colour": f"rgb{colour}",
        }
        for label, colour in colours.items()
    ]
    template, style, script = (
        files("spacy_posdar.reports").joinpath(f"page.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    return Page(
        Template(template).substitute(
            title=html.escape(
                printable(title or (named_rows[0][0] if len(named_rows) == 1 else "Dialogue acts"))
            ),
            style=style,
            script=script,
            digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            # With no "<" in it, no text can end the element that holds it.
            data=json_line({"labels": labels, "dialogues": dialogues}).replace("<", "\\u003c"),
        )
    )


def _definitions(labels: set[str]) -> dict[str, str]:
    """The definitions of the bundled scheme that has all of these labels. A user's own scheme has none."""
    for scheme in ("conversation", "meeting"):
        definitions = {entry.label: entry.definition for entry in glossary(scheme)}
        if labels <= definitions.keys():
            return definitions
    return {}
