"""Results as one self-contained HTML page, for a browser or a notebook."""

import base64
import hashlib
import html
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import BinaryIO

from spacy_posdar.analysis.docs import Tagged, as_dialogues
from spacy_posdar.files import atomic_write
from spacy_posdar.records import Dialogue
from spacy_posdar.reports.escape import json_line, printable
from spacy_posdar.reports.page.data import page_data

# Joined in this order. The scripts share one scope.
_STYLES = ("layout", "views", "print")
_SCRIPTS = ("dom", "data", "state", "filters", "timeline", "conversation", "lists", "tables", "main")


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


def render(docs: Tagged, *, title: str | None = None) -> Page:
    """The page for a tagged Doc or Dialogue, for several, or for a mapping from their names."""
    return _build(as_dialogues(docs), title)


def write_page(dialogues: Iterable[Dialogue], stream: BinaryIO) -> None:
    stream.write(_build(dialogues, None).html.encode())


def _build(dialogues: Iterable[Dialogue], title: str | None) -> Page:
    data = page_data(dialogues)
    title = title or (data["dialogues"][0]["id"] if len(data["dialogues"]) == 1 else "Dialogue acts")
    script = '"use strict";\n' + "\n".join(_read(f"scripts/{name}.js") for name in _SCRIPTS)
    return Page(
        Template(_read("page.html")).substitute(
            title=html.escape(printable(title)),
            style="\n".join(_read(f"styles/{name}.css") for name in _STYLES),
            script=script,
            digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            # With no "<" in it, no text can end the element that holds it.
            data=json_line(data).replace("<", "\\u003c"),
        )
    )


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
