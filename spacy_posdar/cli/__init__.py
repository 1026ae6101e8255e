"""The `posdar` command. Commands import spaCy inside their functions, so that help comes at once."""

from typing import Annotated

import typer

import spacy_posdar
from spacy_posdar.cli.console import with_plain_errors
from spacy_posdar.cli.convert import convert
from spacy_posdar.cli.evaluate import evaluate
from spacy_posdar.cli.inspect import inspect
from spacy_posdar.cli.labels import labels
from spacy_posdar.cli.models import models
from spacy_posdar.cli.summary import summary
from spacy_posdar.cli.tag import tag
from spacy_posdar.cli.train import train

COMMANDS = (tag, summary, inspect, train, evaluate, convert, models, labels)

app = typer.Typer(
    help="Find what each utterance of a conversation does: ask, answer, agree, thank and so on.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in COMMANDS:
    app.command()(with_plain_errors(command))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"spacy-posdar {spacy_posdar.__version__}")
        raise typer.Exit


@app.callback()
def _own_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass
