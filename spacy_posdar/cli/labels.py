"""`posdar labels`: what the ready models' labels mean."""

from dataclasses import asdict
from itertools import groupby
from typing import Annotated

import typer

from spacy_posdar import catalogue
from spacy_posdar.errors import InputError
from spacy_posdar.labels import explain, glossary
from spacy_posdar.reports.escape import json_line


def labels(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="LABEL", help="Labels or corpus codes. All, if none is given."),
    ] = None,
    model: Annotated[
        str, typer.Option("--model", "-m", metavar="NAME", help="One that `posdar models` lists.")
    ] = catalogue.DEFAULT,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="One JSON object a label.")] = False,
) -> None:
    """Explain the labels of a ready model."""
    if model not in catalogue.models():
        raise InputError(f"--model {model}: expected one of {', '.join(catalogue.models())}")
    scheme = catalogue.models()[model].scheme
    try:
        entries = [explain(name, scheme) for name in names] if names else glossary(scheme)
    except KeyError as error:
        raise InputError(error.args[0]) from None
    if jsonl:
        typer.echo("\n".join(json_line(asdict(entry)) for entry in entries))
        return
    for group, members in groupby(entries, lambda entry: entry.group):
        typer.secho(group.upper(), dim=True)
        for entry in members:
            typer.echo(f"  {typer.style(entry.label, bold=True)} ({entry.code})")
            typer.echo(f"      {entry.definition}\n      Example: {entry.example}")
            if entry.iso_functions:
                typer.echo(f"      ISO 24617-2: {', '.join(entry.iso_functions)}")
