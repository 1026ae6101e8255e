"""`posdar tag --live`: tag each line of standard input as it arrives."""

import io
import sys
from collections.abc import Iterator

from spacy_posdar.doc.speakers import split_speakers
from spacy_posdar.errors import InputError
from spacy_posdar.formats.source import MAX_UTTERANCE_CHARS
from spacy_posdar.records import Dialogue, Utterance
from spacy_posdar.reports.escape import json_line, printable
from spacy_posdar.reports.rows import rows_of


def tag_live(model: str, segment: str, as_jsonl: bool, encoding: str | None) -> None:
    from spacy_posdar.pipeline.live import LiveTagger

    try:
        tagger = LiveTagger(model, segment=segment)
    except (OSError, ValueError) as error:
        raise InputError(f"--live: {' '.join(str(error).split())}") from error
    speaker, index = None, 0
    for line in _lines(encoding or "utf-8-sig"):
        ((name, offset),) = split_speakers([line])
        speaker = name or speaker
        acts = tagger.push_turn(Utterance(speaker, line[offset:]))
        for row in rows_of(Dialogue("stdin", acts), index):
            shown = f"{speaker or '':12} {row['act']:27} {row['confidence']:.2f}  {row['text']}"
            print(json_line(row) if as_jsonl else printable(shown))
            index += 1
        sys.stdout.flush()


def _lines(encoding: str) -> Iterator[str]:
    number = 1
    try:
        stream = io.TextIOWrapper(sys.stdin.buffer, encoding)
        while line := stream.readline(MAX_UTTERANCE_CHARS + 1):
            if len(line) > MAX_UTTERANCE_CHARS:
                raise InputError(f"standard input: line {number}: over {MAX_UTTERANCE_CHARS:,} characters")
            yield line
            number += 1
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"standard input: from line {number}: {error}; name the encoding with --encoding"
        ) from None
