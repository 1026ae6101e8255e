"""The output formats, and writing one to a file or to standard output."""

import codecs
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, NamedTuple

from spacy_posdar.files import atomic_write
from spacy_posdar.records import Dialogue
from spacy_posdar.reports.escape import json_line
from spacy_posdar.reports.page import write_page
from spacy_posdar.reports.rows import rows_of
from spacy_posdar.reports.sheets import write_csv, write_xlsx
from spacy_posdar.reports.terminal import write_table

if TYPE_CHECKING:
    from spacy.tokens import Doc

FormatName = Literal["table", "jsonl", "csv", "tsv", "xlsx", "html", "docbin"]


class Format(NamedTuple):
    suffix: str
    write: Callable[[Iterable[Any], BinaryIO], None]
    binary: bool = False
    takes_docs: bool = False  # and not dialogues of acts
    # What a saved file opens with. Excel garbles accents in a CSV file without a byte order mark.
    opening: bytes = b""

    def save(self, results: Iterable[Any], file: BinaryIO) -> None:
        file.write(self.opening)
        self.write(results, file)


def write_jsonl(dialogues: Iterable[Dialogue], stream: BinaryIO) -> None:
    for dialogue in dialogues:
        stream.write("".join([f"{json_line(row)}\n" for row in rows_of(dialogue)]).encode())


def write_docbin(docs: "Iterable[Doc]", stream: BinaryIO) -> None:
    from spacy.tokens import DocBin

    stream.write(DocBin(store_user_data=True, docs=docs).to_bytes())


OUTPUT_FORMATS: dict[FormatName, Format] = {
    "table": Format(".txt", write_table),
    "jsonl": Format(".jsonl", write_jsonl),
    "csv": Format(".csv", write_csv, opening=codecs.BOM_UTF8),
    "tsv": Format(".tsv", partial(write_csv, delimiter="\t"), opening=codecs.BOM_UTF8),
    "xlsx": Format(".xlsx", write_xlsx, binary=True),
    "html": Format(".html", write_page),
    "docbin": Format(".spacy", write_docbin, binary=True, takes_docs=True),
}


def format_of(path: Path) -> FormatName | None:
    return next(
        (name for name, format in OUTPUT_FORMATS.items() if format.suffix == path.suffix.lower()), None
    )


def write(results: "Iterable[Dialogue | Doc]", format: FormatName, path: Path | None) -> None:
    """Write to `path`, whole or not at all, or to standard output if there is none."""
    if path is None:
        OUTPUT_FORMATS[format].write(results, sys.stdout.buffer)
        return
    with atomic_write(path) as stream:
        OUTPUT_FORMATS[format].save(results, stream)
