"""Readers of transcribed speech. Each takes a name and its files' texts, and gives `(dialogue, lines)`."""

import csv
import html
import io
import json
import re
from collections.abc import Iterator

# A speaker and some of their words.
Line = tuple[str, str]
Read = Iterator[tuple[str, list[Line]]]

_CUE = re.compile(r"-->.*\n(.*?): (.*)")
_PODCAST_SPEAKER = re.compile(r"^\*\*([^*\n]+):\*\*", re.MULTILINE)
_MARKDOWN_LINK = re.compile(r"(?<!\\)\[([^][]*)\]\([^)]*\)")
# \[laughs\], \[12:04\], \[unintelligible 00:12:04.19\]
_PODCAST_NOTE = re.compile(r"\\?\[[^][]*\]")
_TAG = re.compile(r"<[^<>]*>")
_INTERVAL = re.compile(r'xmin = (\S+)\s+xmax = \S+\s+text = "((?:[^"]|"")*)"')
_VISIT_SPEAKER = re.compile(r"\[(doctor|patient|patient_guest)\]")


def zoom_captions(name: str, vtt: str) -> Read:
    yield name, _CUE.findall(vtt)


def changelog(name: str, markdown: str) -> Read:
    def plain(text: str) -> str:
        text = _PODCAST_NOTE.sub(" ", _MARKDOWN_LINK.sub(r"\1", text))
        return html.unescape(re.sub(r"\\(\W|_)", r"\1", text))

    lines = _split(_PODCAST_SPEAKER, markdown)
    yield name.rpartition("/")[2], [(speaker, plain(text)) for speaker, text in lines if speaker != "Break"]


def rev(name: str, table: str) -> Read:
    """A row is a word with its punctuation, or a tag such as `<inaudible>`."""
    rows = csv.DictReader(io.StringIO(table), delimiter="|", quoting=csv.QUOTE_NONE)
    words = (row for row in rows if not _TAG.fullmatch(row["token"]))
    yield name, [(word["speaker"], word["token"] + word["punctuation"]) for word in words]


def primock(name: str, doctor: str, patient: str) -> Read:
    """Each role has a TextGrid of timed intervals."""
    timed = [
        (float(start), role, _without_tags(text.replace('""', '"')))
        for role, grid in (("doctor", doctor), ("patient", patient))
        for start, text in _INTERVAL.findall(grid)
    ]
    yield name, [(role, text) for _, role, text in sorted(timed)]


def aci_bench(_: str, table: str) -> Read:
    for row in csv.DictReader(io.StringIO(table)):
        lines = _split(_VISIT_SPEAKER, row["dialogue"])
        yield row["encounter_id"], [(role, re.sub(r"\[.*?\]", "", text)) for role, text in lines]


def dstc10(_: str, logs_json: str) -> Read:
    """The file holds each call many times, up to one turn or another; the longest of each is kept."""
    logs = [tuple((turn["speaker"], turn["text"]) for turn in log) for log in json.loads(logs_json)]
    prefixes = {log[:length] for log in logs for length in range(len(log))}
    for number, log in enumerate(log for log in logs if log not in prefixes):
        yield str(number), list(log)


def _split(speaker: re.Pattern[str], text: str) -> list[Line]:
    parts = speaker.split(text)
    return list(zip(parts[1::2], parts[2::2]))


def _without_tags(text: str) -> str:
    """A tag that stood for a word leaves its punctuation, which goes to the word before if that has none."""
    return re.sub(r"^[\s,.?!]+|(?<=[,.?!])(?:\s+[,.?!]+)+|\s+([,.?!])", r"\1", _TAG.sub("", text))
