"""`posdar tag`: decide what is read and where it goes."""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from spacy_posdar.cli import options
from spacy_posdar.cli.archive import tag_archive
from spacy_posdar.cli.console import describe, exit_on_failures, progress_bar, say
from spacy_posdar.cli.live import tag_live
from spacy_posdar.cli.tagging import FileTagger, Settings, check_model, file_size, in_batches
from spacy_posdar.errors import InputError
from spacy_posdar.files import refuse_overwrite
from spacy_posdar.formats import Columns, find_transcripts
from spacy_posdar.records import Dialogue
from spacy_posdar.reports.output import OUTPUT_FORMATS, FormatName, format_of, write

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
    model: options.Model = "conversation",
    segment: Annotated[
        Literal["auto", "lines"] | None,
        Option(help="auto finds the utterances in a turn; lines takes each turn whole."),
    ] = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    *,
    columns: Columns,
    workers: Annotated[
        int | None, Option(min=1, metavar="N", help="Tag into a folder with this many processes.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Tag into a folder on this Dask cluster.")
    ] = None,
    live: Annotated[
        bool, Option("--live", help="Tag each `Speaker: text` line of standard input as it arrives.")
    ] = False,
) -> None:
    """Label each utterance of transcripts with its dialogue act."""
    check_model(model)
    if live:
        if inputs not in (None, [_STANDARD_INPUT]) or output or workers or scheduler or input_format:
            raise InputError("--live reads lines from standard input and writes to standard output")
        if format not in (None, "table", "jsonl"):
            raise InputError(f"--live writes table or jsonl, not {format}")
        if model == "meeting":
            raise InputError("--live needs a forward-only model, which meeting is not")
        return tag_live(
            "live" if model == "conversation" else model, segment or "auto", format == "jsonl", encoding
        )
    if not inputs and sys.stdin.isatty():
        raise InputError("name a transcript or a folder, or pipe one in")
    inputs = inputs or [_STANDARD_INPUT]
    if model not in options.BUNDLED and os.path.isdir(model):
        model = os.path.abspath(model)  # A cluster's workers run in another folder.
    settings = Settings(model, segment, input_format, encoding, columns, format == "docbin")
    several = len(inputs) > 1 or inputs[0].is_dir()
    output = None if output == "-" else output
    if workers and scheduler:
        raise InputError("give --workers or --scheduler, not both: a cluster has its own workers")
    if output and _is_folder(output, likely=several or bool(workers or scheduler)):
        if _STANDARD_INPUT in inputs:
            raise InputError(
                f"{output}: standard input has no name to give its output in a folder; name a file"
            )
        if len(inputs) == 1:
            inputs[0].stat()  # A mistyped name must not start workers and leave an empty output folder.
        sources = _find_sources(inputs, Path(output))
        tag_archive(sources, Path(output), format or "jsonl", settings, workers or 1, scheduler)
        return
    if (workers or 1) > 1 or scheduler:
        raise InputError("--workers and --scheduler write one file an input: give a folder with -o")
    path = Path(output) if output else None
    format = format or (format_of(path) if path else "table")
    if format is None:
        suffixes = ", ".join(known.suffix for known in OUTPUT_FORMATS.values())
        raise InputError(f"{path}: end the name in {suffixes} or, for a folder, /; or give --format")
    on_screen = path is None and sys.stdout.isatty()
    if on_screen and OUTPUT_FORMATS[format].binary:
        raise InputError(f"{format} cannot be shown in a terminal; name a file with -o")
    sources = _find_sources(inputs, None)
    if path:
        refuse_overwrite(path, sources)
    tagger = FileTagger(replace(settings, docs=format == "docbin"))
    failures: list[str] = []
    if several:
        results = _tag_several(tagger, sources, failures, show_progress=not on_screen)
    else:
        results = _tag_one(tagger, inputs[0], show_progress=not on_screen)
    write(results, format, path)
    exit_on_failures(failures)


def _is_folder(output: str, *, likely: bool) -> bool:
    path = Path(output)
    if path.exists():
        return path.is_dir()
    return output.endswith(("/", os.sep)) or (likely and format_of(path) is None)


def _find_sources(inputs: list[Path], output_folder: Path | None) -> dict[Path, str]:
    """Each file to read, once, with its path from the folder that holds all of the inputs."""
    folders = [os.path.abspath(path if path.is_dir() else path.parent) for path in inputs]
    root = os.path.commonpath(folders)
    sources: dict[str, Path] = {}
    for path in inputs:
        found = _search(path, output_folder) if path.is_dir() else [path]
        for source in found:
            sources.setdefault(Path(os.path.relpath(source, root)).as_posix(), source)
    return {source: name for name, source in sources.items()}


def _search(folder: Path, output_folder: Path | None) -> list[Path]:
    found = list(find_transcripts(folder))
    if output_folder and output_folder.resolve().is_relative_to(folder.resolve()):
        inside = folder / output_folder.resolve().relative_to(folder.resolve())
        if inside == folder:
            raise InputError(f"{folder}: results cannot lie among their inputs; try -o {folder / 'tagged'}")
        found = [path for path in found if not path.is_relative_to(inside)]
    if not found:
        raise InputError(f"{folder}: no transcripts in this folder")
    return found


def _tag_one(tagger: FileTagger, path: Path, *, show_progress: bool) -> Iterator[Any]:
    with progress_bar("dialogues", wanted=show_progress) as bar:
        for tagged in tagger.tag_file(path, say):
            yield tagged
            bar.update(1)


def _tag_several(
    tagger: FileTagger, sources: dict[Path, str], failures: list[str], *, show_progress: bool
) -> Iterator[Any]:
    """The dialogues of every file that can be read to its end. The others are added to `failures`."""
    tagger.nlp  # noqa: B018  A bad model is one error, not one for each file.
    with progress_bar("files", len(sources), wanted=show_progress) as bar:
        for batch in in_batches(sources, file_size):
            for path, results in zip(batch, tagger.tag_files(batch, say)):
                try:
                    whole_file = list(results)
                except Exception as error:
                    failures.append(describe(error, path))
                else:
                    yield from (_named_by_file(tagged, sources[path]) for tagged in whole_file)
                bar.update()
    if len(failures) == len(sources):
        exit_on_failures(failures)  # An empty output must not replace an earlier one.


def _named_by_file(tagged: Any, name: str) -> Any:
    """Make ids differ between files. Tables' columns differ too, so they go out as fields."""
    own_id = tagged.id if isinstance(tagged, Dialogue) else tagged.user_data["dialogue"]
    full_id = name if own_id == Path(name).stem else f"{name}#{own_id}"
    if isinstance(tagged, Dialogue):
        return replace(tagged, id=full_id, table=None)
    tagged.user_data["dialogue"] = full_id
    return tagged
