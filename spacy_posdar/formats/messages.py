"""JSON with one record an utterance: chats with language models, ConvoKit, our own output and the like."""

import re
from collections.abc import Iterable
from itertools import dropwhile
from typing import Any

from ..records import Utterance
from .columns import find_columns, find_keys
from .fields import other_fields, record_turns, spent_fields
from .source import Source
from .values import Json, one_line, pick, seconds

_LISTS = re.compile(
    r"(?:chat_)?messages|conversations?|utterances|turns|dialog(?:ue)?|chat|contents|transcript"
)
_MODELS = {"assistant", "gpt", "model", "ai", "bot", "chatbot"}
_TOOLS = re.compile(r"tool(?:_\w+)?|function(?:[_-]\w+)?|observation|ipython")
_NOT_SPOKEN = re.compile(r"think|thought|reason|summary|tool|_call|_result|mcp_|document|resource|_context")
_THINKING = re.compile(r"\s*<(think(?:ing)?)>.*?</\1>", re.S)


def find_messages(source: Source, record: Json) -> str | None:
    """The key of the messages, in a record that is a whole dialogue."""
    found = []
    for key, items in record.items():
        if isinstance(items, list):
            first = items[0] if items and isinstance(items[0], dict) else {}
            roles = find_keys(tuple(first), source.columns)
            if _LISTS.fullmatch(key) and ("text" in roles or not find_messages(source, first)):
                return key
            if "text" in roles and key not in ("content", "words") and not find_messages(source, first):
                found.append(("speaker" in roles, len(items), key))
    texts = tuple(key for key in record if type(record[key]) is str)
    return max(found)[2] if found and "text" not in find_keys(texts, source.columns) else None


def read_messages(source: Source, records: Iterable[Any], dialogue: str) -> list[Utterance]:
    messages = _in_reply_order([_as_message(record) for record in records])
    found = [find_keys(tuple(message), source.columns) for message in messages]
    wanted = {role for role in ("dialogue", "speaker", "text", "label") if getattr(source.columns, role)}
    if found and (wanted | {"text", "label" if source.labelled else "text"}).difference(*found):
        find_columns([*messages[0]], source.columns, source.labelled)  # says which is missing
    silent = _silent_roles(source, [*map(_role, messages)])
    timed, used = [], dict[str, str]()
    for number, (message, keys) in enumerate(zip(messages, found), 1):
        place, role = f"dialogue {dialogue!r}, message {number}", _role(message)
        cells = {name: message[key] for name, key in keys.items()}
        text = one_line(text_of(cells.get("text")) or pick(message, "refusal|audio.transcript"))
        if role in _MODELS and (thought := _THINKING.match(text)):
            source.set_aside(place, thought[0], "a model's reasoning")
            text = text[thought.end() :].lstrip()
        if role in silent or not text:
            source.set_aside(place, text or message, f"a {role} message" if text else "no text")
            if "text" not in keys and not role and "speaker" in keys:
                source.doubt("text", f"no text among {', '.join(message)}, so it is set aside", place)
            continue
        speaker = cells.get("speaker")
        if isinstance(speaker, dict):
            speaker = pick(speaker, "name|display_name|displayName|username|id|role")
        if keys.get("speaker") == "role" and not source.columns.speaker:
            speaker = message.get("name") or speaker
        label = one_line(cells.get("label")) if source.labelled else None
        fields = other_fields(message, spent_fields(keys))
        turn = Utterance(one_line(speaker) or None, text, label or None, fields=fields)
        start = cells.get("start")
        if keys.get("start") in fields and not source.columns.start and not _is_date(start, message):
            start = None
        timed.append((turn, start, cells.get("end"), place))
        used = keys | used
    used.pop("label", None)
    return record_turns(source, timed, used)


def _is_date(timestamp: object, message: Json) -> bool:
    """A small `timestamp` may be a rank, and ConvoKit's has no stated unit."""
    convokit = "reply-to" in message or "reply_to" in message
    return ":" in str(timestamp) or (not convokit and (seconds(timestamp) or 0) > 1e9)


def _as_message(record: Any) -> Json:
    if record is None or isinstance(record, str):
        return {"text": record}
    unnamed = pick(record, "role|speaker|author|sender") is None
    if unnamed and record.get("type") in ("human", "ai", "system", "tool"):
        return {**record.get("data", record), "role": record["type"]}  # LangChain
    if isinstance(record.get("content"), list) and "text" in record:
        # Beside a list of parts, "text" is empty or has the reasoning in it.
        return record | {"text": text_of(record["content"]) or record["text"]}
    return record


def _role(message: Json) -> str:
    """A message's part in a chat with a model. ShareGPT calls it "from"."""
    role = pick(message, "role|author.role|from")
    is_job = str(role).istitle() or role == "developer"  # if it stands beside a person's name
    named = is_job and (pick(message, "speaker|speaker_name|name") or role) != role
    return role.lower() if isinstance(role, str) and not named else ""


def _silent_roles(source: Source, roles: list[str]) -> set[str]:
    """Tools, and the instructions to a model. Where it answers one other side, "system" speaks."""
    silent = {role for role in roles if _TOOLS.fullmatch(role)}
    others = set(roles) - silent - {"system", "developer", ""}
    later = set(dropwhile({"system", "developer"}.__contains__, roles))
    if others & _MODELS or len(others) > 1 or "system" not in later:
        silent.add("system")
    if "user" in others and others <= {"user", *_MODELS} and (len(others) > 1 or "developer" not in later):
        silent.add("developer")
    return silent - {name.lower() for name in source.speakers or ()}


def text_of(content: object) -> object:
    """The text of a message, without images, tool calls and reasoning."""
    if isinstance(content, list):
        return " ".join(filter(None, (one_line(text_of(part)) for part in content)))
    if isinstance(content, dict):
        hidden = content.get("thought") or _NOT_SPOKEN.search(str(content.get("type")))
        return None if hidden else text_of(pick(content, "text|parts|value|content|refusal|transcript"))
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
