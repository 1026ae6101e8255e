"""JSON with one record an utterance: chat messages, ConvoKit, and our own output."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..records import Utterance
from .columns import Columns, find_columns, match_columns
from .grouping import in_spoken_order
from .source import Source
from .tables import add_times, make_turn, time_cells, time_units
from .values import one_line, seconds

Json = dict[str, Any]
_LIST_KEYS = (
    "messages",
    "conversations",
    "conversation",
    "chat_messages",
    "utterances",
    "turns",
    "dialogue",
    "dialog",
    "chat",
    "contents",
    "transcript",
)
_NOT_SPEAKERS = re.compile(r"system|developer|tool(?:_\w+)?|function(?:[_-]\w+)?|observation|ipython", re.I)
_NOT_SPOKEN = re.compile(r"think|thought|reason|summary|tool|_call|_result|mcp_|document|resource|_context")
_SPOKEN_PARTS = ("text", "input_text", "output_text", "refusal")
_SPEAKER_KEYS = {"role", "speaker", "author", "sender", "from", "user"}
_WITHOUT_CONTENT = {"role", "name", "id"}
_THINKING = re.compile(r"\s*<(think(?:ing)?)>.*?</\1>", re.S)


def find_messages(document: Json) -> list[Json] | None:
    """The messages of a record that is a whole chat."""
    if isinstance(document.get("mapping"), dict):
        return _shown_branch(document["mapping"], document.get("current_node"))
    return next((document[key] for key in _LIST_KEYS if isinstance(document.get(key), list)), None)


def _shown_branch(nodes: Json, last: str | None) -> list[Json]:
    """ChatGPT exports a tree that also holds each edited and regenerated message."""
    branch: dict[str, Json | None] = {}
    key = last or next(reversed(nodes), None)
    while key is not None and key not in branch:
        branch[key] = nodes[key].get("message")
        key = nodes[key].get("parent")
    return [
        {"role": message["author"]["role"], "content": message["content"].get("parts")}
        for message in reversed(branch.values())
        if message and message.get("recipient", "all") == "all"
    ]


@lru_cache(maxsize=256)
def _find_keys(keys: tuple[str, ...], columns: Columns, labelled: bool) -> dict[str, int]:
    if "content" in keys and "text" in keys and not columns.text:
        columns = replace(columns, text="text")
    found = find_columns(keys, columns, labelled)
    if "start" in found and not columns.start and keys[found["start"]] in ("time", "timestamp"):
        del found["start"]  # a date or a rank, not a time in a recording
    return found


def dialogue_id(source: Source, record: Json) -> str:
    """The id of the dialogue that an utterance belongs to, or "" if it names none."""
    record = _as_message(record)
    if not _is_speech(record):
        return one_line(record.get("conversation_id"))
    keys = tuple(record)
    found = _find_keys(keys, source.columns, source.labelled)
    return one_line(record[keys[found["dialogue"]]]) if "dialogue" in found else ""


def read_messages(source: Source, records: Iterable[Json]) -> list[Utterance]:
    turns, times = [], []
    units: list[float] = []
    for record in _in_reply_order([_as_message(record) for record in records]):
        if not _is_speech(record):
            continue
        found = _find_keys(tuple(record), source.columns, source.labelled)
        cells = list(record.values())
        if "speaker" in found and isinstance(person := cells[found["speaker"]], dict):
            cells[found["speaker"]] = person.get("name") or person.get("id") or person.get("role")
        if text := one_line(_text_of(cells[found["text"]]) or record.get("refusal")):
            turn = make_turn(text, cells, found)
            if "role" in record and record.get("name") and not source.columns.speaker:
                turn.speaker = one_line(record["name"])
            turns.append(turn)
            times.append(time_cells(cells, found))
            if not units and times[-1] != (None, None):
                units = time_units(list(record), found)
    if fault := add_times(turns, times, units):
        source.warn_once(fault[1], f"the message {turns[fault[0]].text[:40]!r}")
    return in_spoken_order(turns)


def _as_message(record: Any) -> Json:
    """A message with its role and content under their usual keys."""
    if record is None or isinstance(record, str):
        return {"text": record}
    if record.get("type") in ("human", "ai", "system", "tool") and _SPEAKER_KEYS.isdisjoint(
        record
    ):  # LangChain
        record = {**record.get("data", record), "role": record["type"]}
    content = record.get("content")
    if isinstance(content, list) and content and "text" in record:
        # Beside a list of parts, "text" is empty or has the reasoning in it.
        return record | {"text": _text_of(content) or record["text"]}
    if not content and isinstance(audio := record.get("audio"), dict) and "role" in record:
        return record | {"content": audio.get("transcript")}
    if (
        record.get("role") == "assistant"
        and isinstance(content, str)
        and (thought := _THINKING.match(content))
    ):
        return record | {"content": content[thought.end() :]}
    return record


def _is_speech(record: Json) -> bool:
    author = record.get("author")
    role = (
        record.get("role") or record.get("from") or (author.get("role") if isinstance(author, dict) else None)
    )
    if isinstance(role, str) and _NOT_SPEAKERS.fullmatch(role):
        return False
    if role is None and isinstance(kind := record.get("type"), str):
        if _NOT_SPEAKERS.match(kind) or (kind == "reasoning" and _SPEAKER_KEYS.isdisjoint(record)):
            return False
        if _NOT_SPOKEN.search(kind) and "text" not in match_columns(list(record), Columns()):
            return False
    if role and record.keys() <= _WITHOUT_CONTENT:
        return False
    return not record.keys().isdisjoint(("content", "text", "message")) or not (
        "tool_calls" in record or "function_call" in record
    )


def _text_of(content: object) -> object:
    """The text of a message, without images, tool calls and reasoning."""
    if isinstance(content, list):
        return " ".join(filter(None, (one_line(_text_of(part)) for part in content)))
    if isinstance(content, dict):
        kind = content.get("type", "text")
        if content.get("thought") or _NOT_SPOKEN.search(str(kind)):
            return None
        keys = (
            ("text", "parts", "value", "content", "refusal")
            if kind in _SPOKEN_PARTS
            else ("text", "transcript")
        )
        return _text_of(next((content[key] for key in keys if key in content), None))
    return content if isinstance(content, str) else one_line(content)


def _in_reply_order(records: list[Json]) -> list[Json]:
    """ConvoKit stores utterances in any order; their timestamps or replies give the real one."""
    if not records or not ("reply-to" in records[0] or "reply_to" in records[0]):
        return records
    if all(seconds(record.get("timestamp")) is not None for record in records):
        records = sorted(records, key=lambda record: seconds(record["timestamp"]) or 0)
    places = {record["id"]: place for place, record in enumerate(records) if record.get("id") is not None}
    ordered: dict[int, Json] = {}
    for start in range(len(records)):
        # An utterance follows whatever it replies to.
        thread: dict[int, Json] = {}
        place: int | None = start
        while place is not None and place not in ordered and place not in thread:
            record = thread[place] = records[place]
            place = places.get(record.get("reply-to", record.get("reply_to")))
        ordered.update(reversed(thread.items()))
    return list(ordered.values())
