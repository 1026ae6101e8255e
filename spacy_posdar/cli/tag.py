"""`posdar tag`: decide what is read and where it goes."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from spacy_posdar import catalogue
from spacy_posdar.cli import options
from spacy_posdar.cli.console import exit_on_failures, progress_bar, say, warn
from spacy_posdar.cli.inspect import Speakers, split_names
from spacy_posdar.errors import InputError
from spacy_posdar.files import refuse_overwrite
from spacy_posdar.formats import Columns
from spacy_posdar.reports.escape import json_line
from spacy_posdar.reports.output import OUTPUT_FORMATS, FormatName, format_of, write
from spacy_posdar.reports.terminal import live_line
from spacy_posdar.tagging.archive import tag_archive
from spacy_posdar.tagging.joined import tag_one, tag_several
from spacy_posdar.tagging.live import live_model, tag_lines
from spacy_posdar.tagging.outcome import Outcome
from spacy_posdar.tagging.sources import find_sources
from spacy_posdar.tagging.transcripts import FileTagger, Result

_STANDARD_INPUT = Path("-")


@options.with_columns("start", "end")
def tag(
    inputs: Annotated[
        list[Path] | None,
        Argument(
            metavar="INPUT", readable=False, help="Transcripts, folders of them, or - for standard input."
        ),
    ] = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="OUT", help="A file, or a folder that gets one file an input."),
    ] = None,
    format: Annotated[
        FormatName | None,
        Option("--format", "-f", help="Follows OUT's suffix; else table, or jsonl in a folder."),
    ] = None,
    model: Annotated[str | None, options.MODEL] = None,
    segment: Annotated[
        Literal["auto", "lines"] | None,
        Option(help="auto finds the utterances in a turn; lines takes it whole, as for a table's rows."),
    ] = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    speakers: Speakers = None,
    *,
    columns: Columns,
    workers: Annotated[
        int | None, Option(min=1, metavar="N", help="Processes to tag with. Else, as many as pay.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Tag into a folder on this Dask cluster.")
    ] = None,
    live: Annotated[
        bool, Option("--live", help="Tag each `Speaker: text` line of standard input as it arrives.")
    ] = False,
) -> None:
    """Label each utterance of transcripts with its dialogue act."""
    if live:
        if inputs not in (None, [_STANDARD_INPUT]) or output or workers or scheduler or input_format:
            raise InputError("--live reads lines from standard input and writes to standard output")
        if format not in (None, "table", "jsonl"):
            raise InputError(f"--live writes table or jsonl, not {format}")
        names = split_names(speakers)
        for row in tag_lines(sys.stdin.buffer, live_model(model), segment or "auto", encoding, names):
            sys.stdout.buffer.write(f"{json_line(row) if format == 'jsonl' else live_line(row)}\n".encode())
            sys.stdout.flush()
        return
    catalogue.check_model(model := model or catalogue.DEFAULT)
    if not inputs and sys.stdin.isatty():
        raise InputError("name a transcript or a folder, or pipe one in")
    if workers and scheduler:
        raise InputError("give --workers or --scheduler, not both: a cluster has its own workers")
    if model not in catalogue.models() and os.path.isdir(model):
        model = os.path.abspath(model)  # A cluster's workers run in another folder.
    tagger = FileTagger(model, segment, input_format, encoding, columns, split_names(speakers))
    inputs, output = inputs or [_STANDARD_INPUT], None if output == "-" else output
    if output and _is_folder(output, likely=_are_several(inputs) or bool(workers or scheduler)):
        _into_folder(tagger, inputs, Path(output), format or "jsonl", workers, scheduler)
    elif scheduler:
        raise InputError("--scheduler writes one file an input: give a folder with -o")
    else:
        _into_one_output(tagger, inputs, Path(output) if output else None, format, workers)


def _are_several(inputs: list[Path]) -> bool:
    return len(inputs) > 1 or inputs[0].is_dir()


def _is_folder(output: str, *, likely: bool) -> bool:
    path = Path(output)
    if path.exists():
        return path.is_dir()
    return output.endswith(("/", os.sep)) or (likely and format_of(path) is None)


def _into_folder(
    tagger: FileTagger,
    inputs: list[Path],
    folder: Path,
    format: FormatName,
    workers: int | None,
    scheduler: str | None,
) -> None:
    if _STANDARD_INPUT in inputs:
        raise InputError(f"{folder}: standard input has no name to give its output in a folder; name a file")
    if len(inputs) == 1:
        inputs[0].stat()  # A mistyped name must not leave an empty output folder.
    sources = find_sources(inputs, folder, warn)
    tagger = replace(tagger, makes_docs=OUTPUT_FORMATS[format].takes_docs)
    with reporting(len(sources)) as (total, report):
        tag_archive(tagger, sources, folder, format, workers=workers, scheduler=scheduler, report=report)
    say(
        f"{folder}: {total.tagged:,} tagged, {total.already_finished:,} already finished, "
        f"{len(total.failures):,} failed"
    )
    exit_on_failures(total.failures)


def _into_one_output(
    tagger: FileTagger, inputs: list[Path], path: Path | None, format: FormatName | None, workers: int | None
) -> None:
    format = format or (format_of(path) if path else "table")
    if format is None:
        suffixes = ", ".join(known.suffix for known in OUTPUT_FORMATS.values())
        raise InputError(f"{path}: end the name in {suffixes} or, for a folder, /; or give --format")
    on_screen = path is None and sys.stdout.isatty()
    if on_screen and OUTPUT_FORMATS[format].binary:
        raise InputError(f"{format} cannot be shown in a terminal; name a file with -o")
    sources = find_sources(inputs, None, warn)
    if path:
        refuse_overwrite(path, sources)
    tagger = replace(tagger, makes_docs=OUTPUT_FORMATS[format].takes_docs)
    if not _are_several(inputs):
        with progress_bar("dialogues", wanted=not on_screen) as bar:
            bar.iterable = tag_one(tagger, inputs[0], workers, warn)
            write(iter(bar), format, path)
        return
    with reporting(len(sources), show_progress=not on_screen) as (total, report):

        def results() -> Iterator[Result]:
            # A worker has no standard input.
            yield from tag_several(tagger, sources, 1 if _STANDARD_INPUT in inputs else workers, report)
            if not total.tagged:
                exit_on_failures(total.failures)  # An empty output must not replace an earlier one.

        write(results(), format, path)
    exit_on_failures(total.failures)


@contextmanager
def reporting(
    files: int, *, show_progress: bool = True
) -> Iterator[tuple[Outcome, Callable[[Outcome], None]]]:
    """The running total, and a function that adds a batch to it and shows its warnings."""
    total = Outcome()
    with progress_bar("files", files, wanted=show_progress) as bar:

        def report(batch: Outcome) -> None:
            for warning in batch.warnings:
                warn(warning)
            total.add(batch)
            bar.update(batch.files)

        yield total, report
