"""The JSON exports of chat apps. Each is a description, and one function reads them all."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from html import unescape
from pathlib import Path
from typing import NamedTuple

from ..records import Utterance
from .fields import other_fields, record_turns
from .messages import text_of
from .source import Source
from .values import Json, one_line, pick

_CITATION = re.compile(
    '\ue200(?:entity\ue202\\["\\w*", ?"([^"]*))?[^\ue200\ue201]*\ue201|【\\d[^【】†]*†[^【】]*】|[\ue203-\ue206]'
)
_SLACK_LINK = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_SLACK_SPEECH = re.compile(r"|(?:bot|me)_message|file_(?:share|comment)|\w+_broadcast")
_META_NOTICE = re.compile(
    r"(?:.{1,60} )?(?:sent an attachment|[Rr]eacted \S+ to your message|[Ll]iked a message|(?:left|joined) the "
    r"(?:group|call|video chat)|named the group .*|changed the group photo|unsent a message)\.? ?"
)


def _shown(source: Source, nodes: Json, parent: str, last: str | None) -> list[Json]:
    """The branch that was last shown, of a tree that also holds each edited and retried message."""
    branch: Json = {}
    key = last or next(reversed(nodes), None)
    while key in nodes and key not in branch:
        branch[key] = nodes[key]
        key = nodes[key].get(parent)
    for key, node in nodes.items():
        if key not in branch and (text := text_of(pick(node, "message.content|content|text"))):
            source.set_aside(f"message {key}", text, "replaced by an edit or a retry")
    return [*reversed(branch.values())]


def _chatgpt(source: Source, chat: Json) -> list[Json]:
    nodes = _shown(source, chat["mapping"], "parent", chat.get("current_node"))
    messages = [node["message"] for node in nodes if node.get("message")]
    return [
        message | {"content": _CITATION.sub(r"\1", str(text_of(message["content"].get("parts"))))}
        for message in messages
    ]


def _claude(source: Source, chat: Json) -> list[Json]:
    messages = chat["chat_messages"]
    if all(message.get("parent_message_uuid") for message in messages[1:]):
        nodes = {message["uuid"]: message for message in messages}
        if sum(message.get("parent_message_uuid") in nodes for message in messages):
            return _shown(source, nodes, "parent_message_uuid", chat.get("current_leaf_message_uuid"))
    return messages


@lru_cache(maxsize=1)
def _slack_members(path: Path, modified: float) -> Json:
    return {
        user["id"]: pick(user, "real_name|profile.real_name|name") for user in json.loads(path.read_bytes())
    }


def _slack(source: Source, chat: Json) -> list[Json]:
    """Names stand in some messages, and in the `users.json` above a channel's folder."""
    names = {m.get("user"): name for m in chat["messages"] if (name := pick(m, "user_profile.real_name"))}
    folder = source.path.absolute().parent
    if (members := folder.parent / "users.json").exists() and members.with_name("channels.json").exists():
        names |= _slack_members(members, members.stat().st_mtime)
        chat["channel_name"] = folder.name

    def shown(link: re.Match[str]) -> str:
        return link[1].replace("!", "@") + (link[3] or names.get(link[2]) or link[2]).lstrip("@")

    return [
        m | {"name": names.get(m.get("user")), "text": unescape(_SLACK_LINK.sub(shown, m.get("text") or ""))}
        for m in chat["messages"]
    ]


def _telegram(source: Source, chat: Json) -> list[Json]:
    """Formatting cuts a text into parts, even inside a word."""
    for message in chat["messages"]:
        message["text"] = "".join(part if isinstance(part, str) else part["text"] for part in message["text"])
    return chat["messages"]


def _messenger(source: Source, chat: Json) -> list[Json]:
    """Meta writes each byte of UTF-8 as a character."""
    for record in [chat, *chat["messages"]]:
        for key in record.keys() & {"title", "sender_name", "content"}:
            with suppress(UnicodeError):
                record[key] = record[key].encode("latin-1").decode()
    return chat["messages"]


class Export(NamedTuple):
    name: str
    signature: tuple[str, ...]  # paths that the chat has
    speaker: str
    text: str
    time: str
    is_notice: Callable[[Json], object]
    messages: Callable[[Source, Json], list[Json]] = lambda _, chat: chat["messages"]


_EXPORTS = (
    Export("ChatGPT", ("mapping",), "author.role", "content", "create_time", lambda m: (
        m["author"]["role"] in ("system", "tool") or m.get("recipient", "all") != "all"
        or pick(m, "metadata.is_visually_hidden_from_conversation")
    ), _chatgpt),
    Export("Claude", ("chat_messages.0.uuid",), "sender", "content|text", "created_at", lambda m: False, _claude),
    Export("Slack", ("messages.0.ts", "messages.0.user|messages.0.bot_id|messages.0.subtype", "messages.0.type"),
           "name|user|username|bot_id", "text", "ts",
           lambda m: not _SLACK_SPEECH.fullmatch(m.get("subtype") or ""), _slack),
    Export("Telegram", ("messages.0.date", "messages.0.from_id|messages.0.actor"), "from|from_id", "text",
           "date_unixtime|date", lambda m: m.get("type") == "service", _telegram),
    Export("Discord", ("messages.0.author.id", "messages.0.timestamp", "guild|messages.0.channel_id"),
           "author.nickname|author.global_name|author.name|author.username", "content", "timestamp",
           lambda m: str(m.get("type", 0)) not in ("Default", "Reply", "0", "19", "20", "23")),
    Export("Messenger", ("messages.0.sender_name", "messages.0.timestamp_ms"), "sender_name", "content",
           "timestamp_ms", lambda m: (
        "call_duration" in m or "users" in m or m.get("is_unsent") or _META_NOTICE.fullmatch(m["content"])
    ), _messenger),
)  # fmt: skip


def find_export(source: Source, chat: Json) -> Export | None:
    """Naming the text's key reads any file as it is."""
    if source.columns.text or chat.keys().isdisjoint(("messages", "mapping", "chat_messages")):
        return None
    return next((export for export in _EXPORTS if all(pick(chat, path) for path in export.signature)), None)


def read_export(source: Source, export: Export, chat: Json, dialogue: str) -> list[Utterance]:
    source.report.format = export.name
    spent = {*export.text.split("|"), "name", "sender", "from", "sender_name"}
    timed = []
    for number, message in enumerate(export.messages(source, chat), 1):
        place = f"dialogue {dialogue!r}, message {number}"
        speaker = one_line(pick(message, export.speaker))
        text = one_line(text_of(pick(message, export.text)))
        if not text or export.is_notice(message):
            source.set_aside(place, f"{speaker}: {text}", "a notice or hidden message" if text else "no text")
            continue
        fields = other_fields(message, spent | {key for key in message if type(message[key]) is dict})
        turn = Utterance(speaker or None, text, fields=fields)
        timed.append((turn, pick(message, export.time), None, place))
    used = {"speaker": export.speaker, "text": export.text, "start": export.time}
    return record_turns(source, timed, used)
