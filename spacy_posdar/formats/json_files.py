"""JSON and JSON Lines: parse them, and give each record to the reader for its shape."""

import gc
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from ..errors import InputError
from ..records import Dialogue
from .chat_exports import find_export, read_export
from .columns import find_keys
from .fields import other_fields
from .grouping import gather
from .languages import language_code
from .messages import find_messages, read_messages
from .recognisers import find_service, read_service
from .source import Source
from .values import Json, one_line, pick

Records = Callable[[], Iterable[tuple[str | None, Any]]]  # each with its place in the file
_ID = (
    "conversation_id|dialogue_id|dialog_id|chat_id|session_id|id|uuid|channel.id|jobName|JobName|"
    "metadata.request_id|transcription_id|job.id"
)
_LANGUAGE = (
    "language|lang|language_code|LanguageCode|result.language|results.language_code|results.0.languageCode|"
    "results.language_codes.0.language_code|results.channels.0.detected_language|transcripts.0.language_code|"
    "results.channels.0.alternatives.0.languages.0|job.lang|metadata.transcription_config.language|phrases.0.locale"
)


def read_json(source: Source) -> Iterator[Dialogue]:
    with _collector_paused(), _reading(source, None):
        document = _parse(source, source.text())
        items = document if isinstance(document, list) else [*_unwrap(source, document)] or [document]
        places = [None] if items == [document] else (f"item {n}" for n in range(1, len(items) + 1))
        return iter(list(_read_records(source, [*zip(places, items)].copy)))


def read_json_lines(source: Source) -> Iterator[Dialogue]:
    def records() -> Iterator[tuple[str, Any]]:
        for number, line in enumerate(source.lines(), 1):
            if line.strip():
                yield f"line {number}", _parse(source, line.rstrip(), number)

    return _read_records(source, records)


def _unwrap(source: Source, value: Any) -> Iterator[Json]:
    """The dialogues under keys such as "data" and "conversations"."""
    if isinstance(value, dict) and _is_dialogue(source, value):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _unwrap(source, inner)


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


def _is_segment(source: Source, record: Json, place: str) -> bool:
    """Whether a list holds a recogniser's segments, which are cut by the clock, rather than utterances."""
    keys = find_keys(tuple(record), source.columns)
    if not {"text", "start"} <= keys.keys() or keys.keys() & {"dialogue", "label"}:
        return False
    bare = "end" in keys and record.keys() <= {"id", *keys.values()} and place.startswith("item")
    return bare or not record.keys().isdisjoint({"seek", "avg_logprob", "words"})


def _is_dialogue(source: Source, record: Any) -> bool:
    if not isinstance(record, dict):
        return isinstance(record, list)
    if "speaker" in record and "text" in record:
        return False
    return bool(find_service(record) or find_export(source, record) or find_messages(source, record))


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
        # A list of segments, or of an app's messages, is one dialogue.
        if place and isinstance(record, dict):
            key = "segments" if _is_segment(source, record, place) else "messages"
            if key == "segments" or find_export(source, {key: [record]}):
                source.check_size(source.path.stat().st_size)
                record = {key: [item for _, item in chain(first, rest)]}
                first = [(None, record)]
        whole = _is_dialogue(source, record)
        if not whole and place is None and "text" not in record:
            raise ValueError("unknown kind of JSON: it has no list of records with text; try --text-column")
    if not whole:
        yield from _read_utterances(source, records)
        return
    for number, (place, record) in enumerate(chain(first, rest), 1):
        with _reading(source, place):
            record = {"messages": record} if isinstance(record, list) else record
            name = f"{source.stem}-{number}" if len(first) > 1 else source.stem
            dialogue = _read_dialogue(source, record, one_line(pick(record, _ID)) or name)
        yield dialogue


def _read_dialogue(source: Source, record: Json, name: str) -> Dialogue:
    key = find_messages(source, record)
    if export := find_export(source, record):
        turns = read_export(source, export, record, name)
        name = f"{record['channel_name']}/{name}" if "channel_name" in record else name
    elif service := find_service(record):
        turns = read_service(source, service, record)
    elif key:
        turns = read_messages(source, record[key], name)
        if other := find_messages(source, {at: value for at, value in record.items() if value and at != key}):
            source.doubt("lists", f"the speech is taken from {key!r}, and {other!r} is not read")
    else:
        raise KeyError("messages")
    own = export or not service or service.has_fields
    fields = other_fields(record, {"text", "mapping", key}) if own else {}
    return Dialogue(name, turns, language_code(pick(record, _LANGUAGE)), fields=fields)


def _read_utterances(source: Source, records: Records) -> Iterator[Dialogue]:
    def keyed() -> Iterator[tuple[str, tuple[str | None, Any]]]:
        stated = None
        for place, record in records():
            keys = find_keys(tuple(record), source.columns) if isinstance(record, dict) else {}
            own = record[keys["dialogue"]] if "dialogue" in keys else None
            # As in a table, no id means the id above. A key that the first record lacks is no id.
            if stated != "":
                stated = ("" if isinstance(own, dict | list) else one_line(own)) or stated or ""
            yield stated or source.stem, (place, record)

    for key, placed in gather(keyed):
        place, first = placed[0]
        with _reading(source, place):
            turns = read_messages(source, [record for _, record in placed], key)
        yield Dialogue(key, turns, language_code(pick(first, "language")))
