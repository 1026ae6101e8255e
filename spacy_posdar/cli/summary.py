"""`posdar summary`: figures and lists from transcripts, or from results without tagging them again."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from spacy_posdar import analysis, catalogue
from spacy_posdar.analysis.breakdown import Row
from spacy_posdar.cli import options
from spacy_posdar.cli.console import exit_on_failures, say, warn
from spacy_posdar.cli.inspect import Speakers, split_names
from spacy_posdar.cli.tag import reporting
from spacy_posdar.errors import InputError
from spacy_posdar.files import atomic_write, refuse_overwrite
from spacy_posdar.formats import Columns
from spacy_posdar.records import Dialogue
from spacy_posdar.reports.output import OUTPUT_FORMATS, format_of
from spacy_posdar.reports.page import write_page
from spacy_posdar.reports.summary import TableName, write_rows
from spacy_posdar.tagging.results import acts_in, find_results
from spacy_posdar.tagging.transcripts import FileTagger


@options.with_columns("start", "end")
def summary(
    inputs: Annotated[
        list[Path] | None,
        Argument(metavar="INPUT", readable=False, help="Transcripts or tagged results, or folders of them."),
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(
            metavar="NAMES", help="speaker (default), dialogue, file, or the input's fields, with commas."
        ),
    ] = None,
    table: Annotated[
        TableName, Option(help="Figures, which act follows which, or a list of questions or actions.")
    ] = "counts",
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="OUT", readable=False, help="A file to write.")
    ] = None,
    format: Annotated[
        Literal["table", "jsonl", "csv", "tsv", "xlsx", "html"] | None,
        Option("--format", "-f", help="Follows OUT's suffix; else table. html is the page."),
    ] = None,
    groups: Annotated[bool, Option("--groups", help="Transitions between groups, not labels.")] = False,
    between_speakers: Annotated[
        bool, Option("--between-speakers", help="Only transitions where the speaker changes.")
    ] = False,
    model: options.Model = catalogue.DEFAULT,
    segment: Annotated[Literal["auto", "lines"] | None, Option(help="As for posdar tag.")] = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    speakers: Speakers = None,
    *,
    columns: Columns,
    workers: Annotated[int | None, Option(min=1, metavar="N", help="As for posdar tag.")] = None,
) -> None:
    """Count acts for each speaker or field, and list questions and actions."""
    catalogue.check_model(model)
    if not inputs and sys.stdin.isatty():
        raise InputError("name a transcript, a tagged file or a folder, or pipe one in")
    inputs, output = inputs or [Path("-")], None if output == Path("-") else output
    chosen = format or (format_of(output) if output else "table")
    if chosen is None or chosen == "docbin":
        raise InputError(
            f"{output}: end the name in .txt, .jsonl, .csv, .tsv, .xlsx or .html, or give --format"
        )
    on_screen = output is None and sys.stdout.isatty()
    if on_screen and OUTPUT_FORMATS[chosen].binary:
        raise InputError(f"{chosen} cannot be shown in a terminal; name a file with -o")
    if (groups or between_speakers) and table != "transitions":
        raise InputError("--groups and --between-speakers go with --table transitions")
    if chosen == "html" and (by or table != "counts"):
        raise InputError("the page has its own tables and lists, so it takes no --by or --table")
    names = (
        None if by is None else [name.strip() for given in by for name in given.split(",") if name.strip()]
    )
    tagger = FileTagger(model, segment, input_format, encoding, columns, split_names(speakers))
    sources = find_results(tagger, inputs, warn)
    if output:
        refuse_overwrite(output, sources)
    unlinked = 0

    def dialogues() -> Iterator[Dialogue]:
        nonlocal unlinked
        for dialogue in acts_in(
            tagger, sources, workers, report, several=len(inputs) > 1 or inputs[0].is_dir()
        ):
            unlinked += not dialogue.linked
            if chosen == "html":
                del dialogue.fields["file"]  # The dialogues' names say it.
            yield dialogue
        if not total.tagged:
            exit_on_failures(total.failures)  # An empty output must not replace an earlier one.

    with (
        reporting(len(sources), show_progress=table == "counts" or not on_screen) as (total, report),
        atomic_write(output) if output else nullcontext(sys.stdout.buffer) as stream,
    ):
        stream.write(OUTPUT_FORMATS[chosen].opening if output else b"")
        if chosen == "html":
            write_page(dialogues(), stream)
        else:
            write_rows(_rows(dialogues(), table, names, groups, between_speakers), table, chosen, stream)
    if unlinked and table != "transitions":
        say(
            f"note: no links are known in {unlinked:,} dialogue{'s' * (unlinked > 1)}, so what needs them, "
            "such as unanswered questions, is left empty"
        )
    exit_on_failures(total.failures)


def _rows(
    dialogues: Iterable[Dialogue],
    table: TableName,
    by: list[str] | None,
    groups: bool,
    between_speakers: bool,
) -> Iterable[Row]:
    if table == "counts":
        return analysis.summarise(dialogues, "speaker" if by is None else by)
    if table == "transitions":
        return analysis.transitions(dialogues, by or (), groups=groups, between_speakers=between_speakers)
    return (analysis.questions if table == "questions" else analysis.actions)(dialogues, by or ())
