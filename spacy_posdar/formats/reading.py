"""Find transcripts, tell their formats apart, and hand each to its reader."""

import os
import re
import warnings
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

from ..errors import InputError
from ..records import Dialogue
from .columns import Columns, match_columns
from .delimited import find_separator
from .source import HEAD_CHARS, MAX_UTTERANCE_CHARS, Source, open_source

# Each reader's module is imported when it is first needed.
_READERS = {
    "vtt": ("captions", "read_captions"),
    "srt": ("captions", "read_captions"),
    "json": ("json_files", "read_json"),
    "jsonl": ("json_files", "read_json_lines"),
    "text": ("plain", "read_plain"),
    "csv": ("delimited", "read_delimited"),
    "tsv": ("delimited", "read_delimited"),
    "xlsx": ("xlsx", "read_xlsx"),
}
FORMATS = tuple(_READERS)
_SUFFIXES = {f".{name}": name for name in FORMATS} | {".txt": "text", ".ndjson": "jsonl", ".xlsm": "xlsx"}
_CONVOKIT_METADATA = {"conversations.json", "corpus.json", "index.json", "speakers.json", "users.json"}
_CAPTIONS = re.compile(r"WEBVTT|(?:.*\n){0,5}?\d+[ \t]*\n\d+:\d+:\d+[.,]\d+ *-->")
_JSON = re.compile(r"(?:\[\s*){0,2}\{\s*[\"}]")
_JSON_LINES = re.compile(r"[{\[].*[}\]][ \t]*\n\s*[{\[]")
_BINARY = (b"%PDF", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"RIFF", b"ID3", b"{\\rtf")


def read(
    path: str | Path,
    *,
    format: str | None = None,
    columns: Columns | None = None,
    encoding: str | None = None,
    warn: Callable[[str], None] = warnings.warn,
) -> list[Dialogue]:
    """The dialogues in a file, in all transcripts below a folder, or on standard input ("-")."""
    return [dialogue for file in _files(path) for dialogue in _stream(file, format, columns, encoding, warn)]


def stream(
    path: str | Path,
    *,
    format: str | None = None,
    columns: Columns | None = None,
    encoding: str | None = None,
    warn: Callable[[str], None] = warnings.warn,
) -> Iterator[Dialogue]:
    """The dialogues of one file, one at a time. JSONL, CSV and TSV are never loaded whole."""
    return _stream(Path(path), format, columns, encoding, warn)


def read_labelled(
    path: str | Path,
    columns: Columns | None = None,
    encoding: str | None = None,
    *,
    warn: Callable[[str], None] = warnings.warn,
) -> list[Dialogue]:
    """The dialogues of a table that has a label column, with each `Utterance.label` filled in."""
    return [
        dialogue
        for file in _files(path)
        for dialogue in _stream(file, None, columns, encoding, warn, labelled=True)
    ]


def find_transcripts(folder: str | Path) -> list[Path]:
    """The files below `folder` that have a transcript's suffix, sorted, without hidden and lock files."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__MACOSX"]
        skipped = _CONVOKIT_METADATA if {"utterances.jsonl", "utterances.json"} & set(names) else ()
        found += [
            Path(parent, name) for name in names if not name.startswith((".", "~$")) and name not in skipped
        ]
    return sorted(path for path in found if path.suffix.lower() in _SUFFIXES)


def _files(path: str | Path) -> list[Path]:
    if str(path) == "-" or not os.path.isdir(path):
        return [Path(path)]
    if found := find_transcripts(path):
        return found
    raise InputError(f"{path}: no transcript in this folder (looked for {', '.join(_SUFFIXES)})")


def _stream(
    path: Path,
    format: str | None,
    columns: Columns | None,
    encoding: str | None,
    warn: Callable[[str], None],
    labelled: bool = False,
) -> Iterator[Dialogue]:
    with open_source(path, encoding, columns, labelled, warn) as source:
        format = format or _recognise(source, path.suffix.lower())
        if format not in _READERS:
            raise source.error(f"unknown format {format!r}; expected one of {', '.join(FORMATS)}")
        if labelled and format in ("vtt", "srt", "text"):
            raise source.error("not a table; expected CSV, TSV or xlsx with a text and a label column")
        module, function = _READERS[format]
        reader: Callable[[Source], Iterator[Dialogue]] = getattr(
            import_module(f".{module}", __package__), function
        )
        spoken = False
        for dialogue in reader(source):
            for number, turn in enumerate(dialogue.turns, 1):
                if len(turn.text) > MAX_UTTERANCE_CHARS:
                    raise source.too_long(f"dialogue {dialogue.id!r}, turn {number}")
            if dialogue.turns:
                spoken = True
                yield dialogue
        if not spoken:
            raise source.error("no speech in this file")


def _recognise(source: Source, suffix: str) -> str:
    """Go by the suffix, and by the content where the suffix leaves doubt."""
    stated = _SUFFIXES.get(suffix)
    if stated in ("vtt", "srt", "csv", "tsv", "xlsx"):
        return stated
    unknown = source.error(
        f"unknown format; expected one of {', '.join(FORMATS)} (name it with --input-format)"
    )
    with source.path.open("rb") as file:
        magic = file.read(8)
    if magic.startswith(b"PK\x03\x04") and not suffix:
        return "xlsx"
    if magic.startswith((b"PK\x03\x04", *_BINARY)):
        raise unknown
    other = suffix not in ("", ".md", ".log") and not stated
    try:
        head = source.head().lstrip()
    except InputError as error:
        raise (unknown if other else error) from None
    if not head:
        return "text"
    if _CAPTIONS.match(head):
        return "vtt"
    if stated in ("json", "jsonl") or _JSON.match(head):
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
    roles = match_columns(header.names, source.columns)
    if "text" not in roles or len(roles) < 2:
        return False
    # Speech can list such words, but the lines below it do not have as many commas.
    below = [line.count(separator) + 1 >= len(header.names) for line in top[header.row + 1 :] if line.strip()]
    return bool(below) and (below[0] or sum(below) > len(below) / 2)
