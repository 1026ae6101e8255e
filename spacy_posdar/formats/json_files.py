"""JSON and JSON Lines: parse them, and give each record to the reader for its shape."""

import gc
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from ..errors import InputError
from ..records import Dialogue
from .grouping import gather
from .languages import language_code
from .messages import dialogue_id, find_messages, read_messages
from .recognisers import find_recogniser
from .source import Source
from .values import one_line

Records = Callable[[], Iterable[tuple[str | None, Any]]]  # each with its place in the file
_ID_KEYS = ("conversation_id", "dialogue_id", "dialog_id", "chat_id", "session_id", "id", "uuid")
_KINDS = "Whisper, WhisperX, AWS Transcribe, Deepgram, AssemblyAI, ElevenLabs, chat messages or ConvoKit"
_SEGMENT_KEYS = {"id", "seek", "start", "end", "text", "words", "tokens", "temperature"}
_SEGMENT_KEYS |= {"avg_logprob", "compression_ratio", "no_speech_prob"}
_WRAPPER_KEYS = ("conversations", "dialogues", "data")


def read_json(source: Source) -> Iterator[Dialogue]:
    with _collector_paused():
        return iter(list(_read_document(source, _parse(source, source.text()))))


def _read_document(source: Source, document: Any) -> Iterator[Dialogue]:
    if isinstance(document, dict):
        lists = (document[key] for key in _WRAPPER_KEYS if isinstance(document.get(key), list))
        document = next((items for items in lists if items and _is_dialogue(items[0])), document)
    if not isinstance(document, list):
        return _read_records(source, lambda: [(None, document)])
    if document and isinstance(document[0], dict) and _is_segment(document[0]):
        return _read_segments(source, document)
    return _read_records(source, lambda: ((f"item {n}", item) for n, item in enumerate(document, 1)))


def read_json_lines(source: Source) -> Iterator[Dialogue]:
    def records() -> Iterator[tuple[str, Any]]:
        for number, line in enumerate(source.lines(), 1):
            if line.strip():
                yield f"line {number}", _parse(source, line.rstrip(), number)

    return _read_records(source, records)


def _read_segments(source: Source, segments: list[Any]) -> Iterator[Dialogue]:
    """Segments without the document that held them. AssemblyAI's have a confidence and count milliseconds."""
    from_assemblyai = "confidence" in segments[0] and isinstance(segments[0].get("end"), int)
    document = {"audio_url": "", "utterances": segments} if from_assemblyai else {"segments": segments}
    return _read_records(source, lambda: [(None, document)])


@contextmanager
def _collector_paused() -> Iterator[None]:
    """JSON has no cycles, and looking for them takes as long as parsing hours of timed words."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _parse(source: Source, text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise source.error(f"broken JSON ({error.msg.removesuffix(' at')})", place) from None
    except RecursionError:
        cause = "JSON is nested deeper than the limit of about 1,000 levels"
        raise source.error(cause, f"line {first_line}") from None
    except ValueError:
        raise source.error("a number has too many digits", f"line {first_line}") from None


def _is_segment(record: dict[str, Any]) -> bool:
    """Whether a bare list holds Whisper's segments, which are cues, rather than utterances."""
    if {"start", "end", "text"} <= record.keys() <= {"id", "start", "end", "text", "speaker"}:
        return True
    return "text" in record and not record.keys().isdisjoint({"seek", "avg_logprob", "words"})


def _is_dialogue(record: Any) -> bool:
    if not isinstance(record, dict):
        return isinstance(record, list)
    if find_messages(record) is not None:
        return True
    return "speaker" not in record and find_recogniser(record) is not None


@contextmanager
def _reading(source: Source, place: str | None) -> Iterator[None]:
    """Report a record that is not shaped as its format says."""
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise source.error(f"the key {error} is missing", place) from None
    except (LookupError, ValueError) as error:
        raise source.error(str(error), place) from None
    except (TypeError, AttributeError, OverflowError, RecursionError):
        raise source.error("not a transcript that can be read: a value is of the wrong kind", place) from None


def _read_records(source: Source, records: Records) -> Iterator[Dialogue]:
    rest = iter(records())
    first = list(islice(rest, 2))
    if not first:
        return
    place, record = first[0]
    with _reading(source, place):
        whole = _is_dialogue(record)
        if not whole and place is None and "text" not in record:
            raise ValueError(f"unknown kind of JSON; expected {_KINDS}")
    if not whole:
        yield from _read_utterances(source, records)
        return
    if place and isinstance(record, dict) and {"start", "text"} <= record.keys() <= _SEGMENT_KEYS:
        # A line for each of Whisper's segments, not for each recording.
        source.check_size(source.path.stat().st_size)
        yield from _read_segments(source, [segment for _, segment in chain(first, rest)])
        return
    for number, (place, record) in enumerate(chain(first, rest), 1):
        with _reading(source, place):
            dialogue = _read_dialogue(source, record)
        dialogue.id = dialogue.id or (f"{source.stem}-{number}" if len(first) > 1 else source.stem)
        yield dialogue


def _read_dialogue(source: Source, record: Any) -> Dialogue:
    if isinstance(record, list):
        record = {"messages": record}
    if recogniser := find_recogniser(record):
        return recogniser(record)
    own_id = next((record[key] for key in _ID_KEYS if record.get(key) is not None), None)
    messages = find_messages(record)
    if messages is None:
        raise KeyError("messages")
    language = language_code(record.get("language") or record.get("lang"))
    return Dialogue(one_line(own_id), read_messages(source, messages), language)


def _read_utterances(source: Source, records: Records) -> Iterator[Dialogue]:
    def keyed() -> Iterator[tuple[str, tuple[str | None, Any]]]:
        for place, record in records():
            with _reading(source, place):
                key = dialogue_id(source, record)
            yield key, (place, record)

    for key, placed in gather(keyed):
        place, first = placed[0]
        with _reading(source, place):
            turns = read_messages(source, [record for _, record in placed])
        language = first.get("language") if isinstance(first, dict) else None
        yield Dialogue(key or source.stem, turns, language_code(language))
