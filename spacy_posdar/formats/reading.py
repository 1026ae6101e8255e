"""Find transcripts, tell their formats apart, and hand each to its reader."""

import os
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from ..errors import InputError
from ..records import Dialogue
from .columns import Columns
from .delimited import find_separator
from .source import HEAD_CHARS, MAX_UTTERANCE_CHARS, Report, Source, rereadable

Warn = Callable[[str], None]
# Each reader's module is imported when it is first needed.
_READERS = {
    **dict.fromkeys(("vtt", "srt", "sbv"), "captions.read_captions"),
    "json": "json_files.read_json",
    "jsonl": "json_files.read_json_lines",
    "text": "documents.read_text",
    "md": "documents.read_markdown",
    "docx": "documents.read_word",
    **dict.fromkeys(("csv", "tsv"), "delimited.read_delimited"),
    "xlsx": "xlsx.read_xlsx",
    "cha": "linguistics.read_chat",
    "eaf": "linguistics.read_elan",
    "textgrid": "linguistics.read_textgrid",
}
FORMATS = tuple(_READERS)
_SUFFIXES = {f".{name}": name for name in FORMATS if name != "text"}
_SUFFIXES |= {".txt": "text", ".ndjson": "jsonl", ".xlsm": "xlsx", ".markdown": "md"}
_NOT_A_TRANSCRIPT = re.compile(r"\.|~\$|__MACOSX$|(?:README|LICENSE|CHANGELOG)\.md$")
_CONVOKIT_METADATA = {"conversations.json", "corpus.json", "index.json", "speakers.json", "users.json"}
_SIGNATURE = re.compile(
    r"(?P<vtt>WEBVTT|(?:.*\n){0,5}?\d+[ \t]*\n\d+:\d+:\d+[.,]\d+ *-->)|(?P<sbv>[\d:]+\.\d{3},[\d:]+\.\d{3}\n)"
    r'|(?P<cha>@UTF8|@Begin)|(?P<eaf><.{0,200}\s*<ANNOTATION_DOCUMENT)|(?P<textgrid>File type = "ooText)'
)
_JSON = re.compile(r"(?:\[\s*){0,2}\{\s*[\"}]")
_JSON_LINES = re.compile(r"[{\[].*[}\]][ \t]*\n\s*[{\[]")
_BINARY = (b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"RIFF", b"ID3", b"{\\rtf")


def read(
    path: str | Path,
    *,
    format: str | None = None,
    columns: Columns | None = None,
    encoding: str | None = None,
    speakers: Collection[str] | None = None,
    warn: Warn = warnings.warn,
) -> list[Dialogue]:
    """The dialogues in a file, in all transcripts below a folder, or on standard input ("-")."""
    return _read_all(path, warn, format=format, columns=columns, encoding=encoding, speakers=speakers)


def read_labelled(
    path: str | Path,
    columns: Columns | None = None,
    encoding: str | None = None,
    *,
    warn: Warn = warnings.warn,
) -> list[Dialogue]:
    """The dialogues of a table that has a label column, with each `Utterance.label` filled in."""
    return _read_all(path, warn, columns=columns, encoding=encoding, labelled=True)


def stream(
    path: str | Path,
    *,
    format: str | None = None,
    columns: Columns | None = None,
    encoding: str | None = None,
    speakers: Collection[str] | None = None,
    warn: Warn = warnings.warn,
    labelled: bool = False,
    report: Report | None = None,
) -> Iterator[Dialogue]:
    """The dialogues of one file, one at a time. JSONL, CSV and TSV are never loaded whole."""
    path = Path(path)
    name, stem = ("standard input", "stdin") if str(path) == "-" else (str(path), path.stem)
    options = (encoding or "utf-8", columns or Columns(), speakers, labelled, warn)
    source = Source(path, name, stem, *options, report or Report(), report is not None)
    with rereadable(source):
        format = source.report.format = format or _recognise(source, path.suffix.lower())
        if format not in _READERS:
            raise source.error(f"unknown format {format!r}; expected one of {', '.join(FORMATS)}")
        if labelled and format not in ("csv", "tsv", "xlsx", "json", "jsonl"):
            raise source.error("not a table; expected CSV, TSV or xlsx with a text and a label column")
        module, function = _READERS[format].split(".")
        spoken = False
        for dialogue in getattr(import_module(f".{module}", __package__), function)(source):
            for number, turn in enumerate(dialogue.turns, 1):
                if len(turn.text) > MAX_UTTERANCE_CHARS:
                    raise source.too_long(f"dialogue {dialogue.id!r}, turn {number}")
            if dialogue.turns:
                spoken = True
                yield dialogue
        # Slack writes a file for each day, even one on which somebody only joined.
        if not spoken and not (source.report.format == "Slack" and re.fullmatch(r"[\d-]{10}", stem)):
            raise source.error("no speech in this file")


def find_transcripts(folder: str | Path, *, warn: Warn = warnings.warn) -> list[Path]:
    """The files below `folder` that have a transcript's suffix, sorted, without hidden files and metadata."""
    found = []
    for parent, folders, names in os.walk(
        folder, onerror=lambda error: warn(f"{error.filename}: not read: {error.strerror}")
    ):
        folders[:] = sorted(name for name in folders if not _NOT_A_TRANSCRIPT.match(name))
        for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
            warn(f"{link}: not read: it is a link to a folder; name it as an input to read it")
        skipped = _CONVOKIT_METADATA if {"utterances.jsonl", "utterances.json"} & set(names) else set()
        if "channels.json" in names and {"users.json", "org_users.json"} & set(names):
            skipped = {name for name in names if name.endswith(".json")}  # the top of a Slack export
        found += [
            Path(parent, name) for name in names if not _NOT_A_TRANSCRIPT.match(name) and name not in skipped
        ]
    return sorted(path for path in found if path.suffix.lower() in _SUFFIXES)


def _read_all(path: str | Path, warn: Warn, **options: Any) -> list[Dialogue]:
    files = find_transcripts(path, warn=warn) if str(path) != "-" and os.path.isdir(path) else [Path(path)]
    if not files:
        raise InputError(f"{path}: no transcript in this folder (looked for {', '.join(_SUFFIXES)})")
    return [dialogue for file in files for dialogue in stream(file, warn=warn, **options)]


def _recognise(source: Source, suffix: str) -> str:
    """Go by the suffix, and by the content where the suffix leaves doubt."""
    stated = _SUFFIXES.get(suffix)
    if stated and stated not in ("text", "json", "jsonl"):
        return stated
    unknown = source.error(
        f"unknown format; expected one of {', '.join(FORMATS)} (name it with --input-format)"
    )
    with source.path.open("rb") as file:
        magic = file.read(8)
    if not suffix and magic.startswith(b"PK") and is_zipfile(source.path):
        return "docx" if "word/document.xml" in ZipFile(source.path).namelist() else "xlsx"
    if magic.startswith(_BINARY):
        raise unknown
    other = suffix not in ("", ".log") and not stated
    try:
        head = source.head().lstrip()
    except InputError as error:
        raise (unknown if other else error) from None
    if signed := _SIGNATURE.match(head):
        return str(signed.lastgroup)
    if head and (stated in ("json", "jsonl") or _JSON.match(head)):
        return "jsonl" if _has_json_lines(head, stated) else "json"
    if _is_table(source, head):
        return "csv"
    if other:
        raise unknown
    return "text"


def _has_json_lines(head: str, stated: str | None) -> bool:
    first, _, rest = head.partition("\n")
    if rest.strip():
        # A first line that opens a record and is broken is still reported as a line.
        opens_record = stated == "jsonl" and first.startswith('{"')
        return opens_record or _JSON_LINES.match(head) is not None
    # The file is one line, which is the same either way, or its first line is longer than `head`.
    return len(first) > HEAD_CHARS / 2 and first.startswith("{") and stated != "json"


def _is_table(source: Source, head: str) -> bool:
    """Whether a header with a text column and some other known one stands at the top, above rows."""
    top = [line[:500] for line in head.split("\n", 12)[:12]]
    header, separator = find_separator(source, "\n".join(top))
    if "text" not in header.roles or len(header.roles) < 2:
        return False
    # Speech can list such words, but the lines below it do not have as many commas.
    below = [line.count(separator) + 1 >= len(header.names) for line in top[header.row + 1 :] if line.strip()]
    return bool(below) and (below[0] or sum(below) > len(below) / 2)
