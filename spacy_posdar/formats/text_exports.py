"""Programs that export text. Each is a description of its own markup, which alone is removed."""

import re
from typing import NamedTuple

from ..records import Utterance
from .cues import ends_sentence
from .openings import SPELLED_TIME
from .source import Source
from .times import add_times

# For each transcription service: words that show it, and the lines that it adds.
_SERVICES = {
    "Otter": (("Transcribed by http", "SUMMARY KEYWORDS"), (
        r"^Transcribed by https?://\S+ *$|^(?:SUMMARY KEYWORDS|SPEAKERS) *\n+.*"
    )),
    "Teams": ((" transcription", " seconds0:"), (
        r"(?:\A(?s:.{0,200}(?:Recording|Transcript)\W.{0,200}?))?^(?!We |I |You )[A-Z][^:\n]{1,60} "
        r"(?:started|stopped) transcription$|^AI-generated content may be incorrect"
        rf"|^(?:[A-Z]{{1,3}}\n+)?.{{1,60}}\n{SPELLED_TIME}\d[\d:]+$"
    )),
    "Meet": (("computer generated", "ended after"), (
        r"^(?:(?:Transcription|Meeting) ended after \d+:|This editable transcript was |Attendees *\n).*"
    )),
    "Fathom": (("VIEW RECORDING", " - WATCH"), (
        r"\A.*(?=\n+VIEW RECORDING)|^VIEW RECORDING.*|\b[A-Z][A-Z ]{3,30}: .{0,500}? - WATCH(?:: \S+|.{0,20}$)"
    )),
}  # fmt: skip
_DATE = r"\d{1,4}[-/.] ?(?:\d\d?|[A-Z]\w\w)[-/.] ?\d{1,4}"
_MOMENT = rf"{_DATE}[^\]\n\d]{{1,8}}\d\d?[:.]\d\d[^\]\n-]{{0,16}}?|\d\d?:\d\d[^\]\n,]{{0,8}}, {_DATE}"


class Log(NamedTuple):
    """A chat, in which a time opens each message. A message without a name is a notice."""

    name: str
    opening: str
    markup: str


_LOGS = (
    Log(
        "Discord",
        rf"^\[(?P<time>{_MOMENT})\] (?P<name>[^\s:]{{2,40}}(?: [^\s:]+)??)(?: \(pinned\))?$",
        r"^(?:\{(?:Attachments|Embed|Stickers|Reactions)\}|Exported [\d,]+ message\(s\))$(?s:.*)"
        r"|\A(?:Joined the server|Pinned a message|Started a (?:thread|call that .*))\.$",
    ),
    Log(
        "WhatsApp",
        rf"^\u200e?\[?(?P<time>{_MOMENT})(?:\](?: -)?| [-–]|:) (?:~\s)?(?:(?P<name>[^:\n\"“]{{1,80}}):(?: |$))?",
        # An iPhone puts a left-to-right mark before whatever it adds, in any language.
        r"\A\u200e.*|\A.{1,99}\.\w{3,4} (?:•.*)?\u200e.*|\u200e\w+ \w+$|\u200e?<[^\W\d][^<> \n]{0,30} [^<>\n]{1,99}>$"
        r"|\A\S{1,99}\.\w{3,4} \([^()\d]{5,30}\)$|\A(?:(?:image|video|audio|sticker|GIF|document) omitted|null|"
        r"POLL:\n(?s:.*)|location: https://maps\S+|"
        r"Missed (?:voice|video) call|This message was deleted|You deleted this message|Se eliminó este mensaje|"
        r"Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Ce message a été supprimé|Mensagem apagada|"
        r"Essa mensagem foi apagada|Questo messaggio è stato eliminato|Dit bericht is verwijderd)\.?$",
    ),
    Log(
        "Zoom chat",
        r"^(?P<time>(?:[\d-]{10} )?\d\d:\d\d:\d\d)(?:\s+(From|Von|Van|De) +|\t)(?P<name>[^\t\n]{1,99}?)"
        r"(?(2)(?: +(?:[Tt]o|an|naar|à|para) +[^:\n]{1,99}?)? ?:\s|:\t)",
        r"\A(?:Reacted to|Heeft gereageerd op|Hat auf|Se ha reaccionado a|A réagi à) (?s:.*) "
        r"(?:with|met|mit|con|avec) \S+(?: reagiert)?\Z|\A(?:Removed an? \S+ reaction from |已使用.{1,8}回应)(?s:.*)"
        r"|\A(?:Replying to|Antwoord verzenden naar|Antworten auf|Respondiendo a|Répondre à|正在回复)\s?"
        r"[\"“„](?s:.*?)[\"”“](?::|\s*$)",
    ),
    Log("IRC", r"^\[?(?P<time>\d\d:\d\d(?::\d\d)?)\]? +(?:<[ @+]?(?P<name>[^\s<>]+)>|\*+ |-!- )", r"^=== .*"),
)


def without_markup(source: Source, text: str) -> str:
    """`text` with as many lines, less what a transcription service added."""
    for name, (signs, markup) in _SERVICES.items():
        if any(sign in text for sign in signs):
            parts, line = re.split(f"({markup})", text, flags=re.M), 1
            for at, part in enumerate(parts):
                if at % 2:
                    source.report.format, parts[at] = name, "\n" * part.count("\n")
                    source.set_aside(line, part, f"added by {name}")
                line += part.count("\n")
            text = "".join(parts)
    return text


def read_log(source: Source, text: str) -> list[Utterance] | None:
    """The messages of a chat log, or None if `text` is none."""
    firsts = {
        log: first.start() for log in _LOGS if (first := re.compile(log.opening, re.M).search(text, 0, 3000))
    }
    if not firsts:
        return None
    log = min(firsts, key=firsts.__getitem__)
    above, found = text[: firsts[log]], [*re.finditer(log.opening, text, re.M)]
    titled = "Guild: " in above if log.name == "Discord" else not any(map(ends_sentence, above.splitlines()))
    if not titled or sum(bool(match["name"]) for match in found) <= len(found) / 4:
        return None
    source.report.format, markup = log.name, re.compile(log.markup, re.M)
    if above.strip():
        source.set_aside(1, above, "above the first message")
    turns, times, places, line = [], [], [], above.count("\n") + 1
    for match, stop in zip(found, [*(match.start() for match in found[1:]), len(text)]):
        body = text[match.end() : stop].strip()
        for added in markup.findall(body) if source.inspected else ():
            source.set_aside(line, added, f"added by {log.name}")
        if not match["name"]:
            source.set_aside(line, body, "a notice")
        elif said := " ".join(markup.sub(" ", body).replace("\u200e", "").split()):
            turns.append(Utterance(" ".join(match["name"].strip("\u200e\u202a\u202c").split()), said))
            times.append((match["time"] + ":00" * (len(match["time"]) == 5), None))
            places.append(f"line {line}")
        line += text.count("\n", match.start(), stop)
    add_times(source, turns, times, places.__getitem__, in_order=True)
    return turns
