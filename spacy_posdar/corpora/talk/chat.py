"""Readers of typed chat, called as those of `speech` are. A line is a message."""

import json
import re

from spacy_posdar.corpora.talk.speech import Read

# The public SGD files hold 128 dialogues each, far more than is needed.
SGD_DIALOGUES_PER_FILE = 25
_ZOOM_HEADER = re.compile(r"^\d\d:\d\d:\d\d\t([^\t\n]*):\t", re.MULTILINE)
# Zoom writes these in the sender's language, around the start of the message that they quote.
_ZOOM_REACTION = re.compile(
    r"Reacted to |Removed an? .* reaction|Heeft gereageerd op |Se ha reaccionado a |A réagi à |Hat auf .* reagiert"
    r"|已使用.*回应"
)
_ZOOM_REPLY = re.compile(
    r"(?:Replying to|Antwoord verzenden naar|Répondre à|Respondiendo a|Antworten auf|正在回复) "
    r'".*?"[^\S\n]*(?:\n|$)',
    re.DOTALL,
)
_IRC_MESSAGE = re.compile(r"^(?:\S+ \S+ )?\[\d\d:\d\d\] <([^>]*)> (.*)", re.MULTILINE)
_CASINO_BUTTONS = {"Submit-Deal", "Accept-Deal", "Reject-Deal", "Walk-Away"}


def zoom_chat(name: str, chat: str) -> Read:
    parts = _ZOOM_HEADER.split(chat.replace("\N{SOFT HYPHEN}", ""))
    messages = []
    for speaker, text in zip(parts[1::2], parts[2::2]):
        if not _ZOOM_REACTION.match(text):
            reply = _ZOOM_REPLY.match(text)
            messages.append((speaker, text[reply.end() :] if reply else text))
    yield name, messages


def irc(name: str, log: str) -> Read:
    yield name.rpartition("/")[2], _IRC_MESSAGE.findall(log)


def star(name: str, dialogue_json: str) -> Read:
    events = json.loads(dialogue_json)["Events"]
    sent = (event for event in events if event["Action"] in ("utter", "pick_suggestion"))
    yield name, [(event["Agent"], event["Text"]) for event in sent]


def sgd(name: str, dialogues_json: str) -> Read:
    split = name.partition("/")[0]
    for dialogue in json.loads(dialogues_json)[:SGD_DIALOGUES_PER_FILE]:
        turns = [(turn["speaker"], turn["utterance"]) for turn in dialogue["turns"]]
        yield f"{split}-{dialogue['dialogue_id']}", turns


def casino(_: str, dialogues_json: str) -> Read:
    for dialogue in json.loads(dialogues_json):
        typed = (message for message in dialogue["chat_logs"] if message["text"] not in _CASINO_BUTTONS)
        yield str(dialogue["dialogue_id"]), [(message["id"], message["text"]) for message in typed]


def mathdial(_: str, dialogues_jsonl: str) -> Read:
    for number, line in enumerate(dialogues_jsonl.strip().split("\n")):
        messages = (message.partition(":") for message in json.loads(line)["conversation"].split("|EOM|"))
        # A teacher's message opens with its kind, such as `(focus)`.
        yield str(number), [(speaker, re.sub(r"^\s*\([a-z]+\)", "", text)) for speaker, _, text in messages]
