"""`posdar models`: the ready models."""

import json
from typing import Annotated, Any

from typer import Option

from spacy_posdar import catalogue
from spacy_posdar.labels import SCHEMES, glossary
from spacy_posdar.reports.escape import json_line, printable

_COLUMNS = ("name", "labels", "scheme", "languages", "licence", "live", "links", "installed")


def models(jsonl: Annotated[bool, Option("--jsonl", help="One JSON object a model.")] = False) -> None:
    """List the ready models, with their labels, languages and licences."""
    rows = list(map(_row, catalogue.models().values()))
    if jsonl:
        print(*map(json_line, rows), sep="\n")
        return
    table = [_COLUMNS, *([_cell(row[name]) for name in _COLUMNS] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table)]
    lines = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table] + [""]
    for row in rows:
        notes = [row["description"].rstrip("."), "The default" if row["default"] else None, row["install"]]
        lines.append(f"{row['name']:{widths[0]}}  {'. '.join(filter(None, notes))}")
    print(*map(printable, lines), sep="\n")


def _row(info: catalogue.ModelInfo) -> dict[str, Any]:
    return {
        "name": info.name,
        "description": info.description,
        "labels": _count_labels(info),
        "scheme": info.scheme,
        "languages": info.languages,
        "licence": info.licence,
        "live": info.forward_only,
        "links": info.links,
        "default": info.name == catalogue.DEFAULT,
        "installed": not info.install,
        "install": info.install,
    }


def _count_labels(info: catalogue.ModelInfo) -> int | None:
    if info.install:
        return len(glossary(info.scheme)) if info.scheme in SCHEMES else None
    return len(json.loads((info.part("tagger") / "meta.json").read_bytes())["component"]["labels"])


def _cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value) if len(value) < 4 else f"{', '.join(value[:2])} and {len(value) - 2} more"
    return ("yes" if value else "no") if isinstance(value, bool) else str(value or "")
