"""Tag each line of a stream as it arrives."""

import io
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from spacy_posdar import catalogue
from spacy_posdar.doc.speakers import NOBODY, STAMP, split_speakers
from spacy_posdar.errors import InputError
from spacy_posdar.formats.source import MAX_UTTERANCE_CHARS
from spacy_posdar.formats.values import seconds
from spacy_posdar.records import Dialogue, Utterance
from spacy_posdar.reports.rows import rows_of
from spacy_posdar.tagging.loading import quick_start

_STAMP = re.compile(STAMP)
_BRACKETED_STAMP = re.compile(rf"\s*(?=[\[(]){STAMP}")
_BAD_BYTE = re.compile("[\udc80-\udcff]")


def live_model(model: str | None) -> str:
    """The model itself or, for a ready one that looks ahead, the forward-only one with its labels."""
    models = catalogue.models()
    if model is None or model not in models or models[model].forward_only:
        return model or catalogue.DEFAULT_LIVE
    for info in models.values():
        if info.forward_only and (info.scheme, info.languages) == (
            models[model].scheme,
            models[model].languages,
        ):
            return info.name
    raise InputError(f"--live needs a forward-only model, which {model} is not; `posdar models` lists them")


def tag_lines(
    stream: BinaryIO, model: str, segment: str, encoding: str | None, speakers: list[str] | None
) -> Iterator[dict[str, Any]]:
    """The rows of each line's acts. The next line is not read until they have been taken."""
    catalogue.check_model(model)
    with quick_start(model):
        from spacy_posdar.pipeline.live import LiveTagger

        try:
            tagger = LiveTagger(model, segment=segment)
        except (OSError, ValueError) as error:
            raise InputError(f"--live: {' '.join(str(error).split())}") from error
    speaker, index = None, 0
    for line in _lines(stream, encoding or "utf-8-sig"):
        ((name, offset),) = split_speakers([line], speakers)
        speaker = None if name == NOBODY else name or speaker
        stamp = _STAMP.search(line, 0, offset) if name else _BRACKETED_STAMP.match(line)
        turn = Utterance(speaker, line[max(offset, stamp.end() if stamp else 0) :].strip())
        if stamp:
            turn.times = [(0, seconds(stamp["start"]), seconds(stamp["end"]))]
        acts = tagger.push_turn(turn)
        yield from rows_of(Dialogue("stdin", acts), index)
        index += len(acts)


def _lines(stream: BinaryIO, encoding: str) -> Iterator[str]:
    number = 1
    try:
        # A strict decoder would fail on a whole buffer, with the good lines that it holds.
        text = io.TextIOWrapper(stream, encoding, "surrogateescape")
        while line := text.readline(MAX_UTTERANCE_CHARS + 1):
            if len(line) > MAX_UTTERANCE_CHARS:
                raise InputError(f"standard input, line {number}: over {MAX_UTTERANCE_CHARS:,} characters")
            if _BAD_BYTE.search(line):
                raise UnicodeError(f"not {encoding.removesuffix('-sig')} text")
            yield line
            number += 1
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"standard input, line {number}: {error}; name the encoding with --encoding"
        ) from None
