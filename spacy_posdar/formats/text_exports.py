"""Programs that export text. Each is a description of its own markup, which alone is removed."""

import re
from typing import NamedTuple

from ..records import Utterance
from .cues import ends_sentence
from .openings import SPELLED_TIME
from .source import Source
from .times import with_times
from .values import one_line

_TEAMS_TITLE = r"-20\d{6}_\d{6}"
# In any language, the notice is a paragraph of its own, without a full stop.
_TEAMS_NOTICE = (
    r"(?!We |I |You )[A-Z][^:\n]{1,60} (?:(?:started|stopped) transcription|(?:joined|left) the meeting)"
    r"|(?<=\n\n)[^:\n]{1,80} [Tt]ran?s[ck]ri\w+(?: \w+)?(?!\n.)"
)
# For each transcription service: what shows it, and the lines that it adds.
_SERVICES = {
    "Otter": ("Transcribed by http|SUMMARY KEYWORDS", (
        r"^Transcribed by https?://\S+ *$|^(?:SUMMARY KEYWORDS|SPEAKERS) *\n+.*"
    )),
    "Teams": (rf"(?:started|stopped) transcription|\d \w+\d:\d\d\n|{_TEAMS_TITLE}", (
        rf"(?:\A(?s:.{{0,200}}(?:Recording|Transcript|{_TEAMS_TITLE})\W.{{0,200}}?))?^(?:{_TEAMS_NOTICE})$"
        rf"|^AI-generated content may be incorrect|^(?:[A-Z]{{1,3}}\n+)?.{{1,60}}\n{SPELLED_TIME}\d[\d:]+$"
    )),
    "Meet": ("computer generated|ended after", (
        r"^(?:(?:Transcription|Meeting) ended after \d+:|This editable transcript was |Attendees *\n).*"
    )),
    "Fathom": ("VIEW RECORDING| - WATCH", (
        r"\A.*(?=\n+VIEW RECORDING)|^VIEW RECORDING.*"
        r"|\b[A-Z][A-Z ]{3,30}(?:: .{0,500}?)? - WATCH(?:: \S+|.{0,20}$)"
    )),
}  # fmt: skip
_DATE = (
    r"(?:\d{1,4}[-/.] ?(?:\d\d?|[A-Z]\w\w)[-/.] ?\d{1,4}|(?:\d\d? [A-Z]\w{2,8}|[A-Z]\w{2,8} \d\d?,) \d{4})"
)
_MOMENT = rf"{_DATE}[^\]\n\d]{{1,8}}\d\d?[:.]\d\d[^\]\n-]{{0,24}}?|\d\d?:\d\d[^\]\n,]{{0,8}}, {_DATE}"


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
        r"\A\u200e.*|\A.{1,99}\.\w{3,4} (?:•.*)?\u200e.*|\u200e\w+ \w+$"
        r"|\u200e?<(?![a-z]+ )[^\W\d][^<> \n]{0,30} [^<>\n]{1,99}>$"
        r"|\A(?:\S{3}-\d{8}-WA\d+\.\w* \(.*|\S{1,99}\.\w{3,4} \(\w+ (?:attach|a[dn][jeg]|joint|bijge|alleg)\w*\))$"
        r"|\A(?:(?:image|video|audio|sticker|GIF|document) omitted|null|POLL:\n(?s:.*)|location: https://maps\S+|"
        r"Missed (?:voice|video) call|This message was deleted|You deleted this message|Se eliminó este mensaje|"
        r"Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Ce message a été supprimé|Mensagem apagada|"
        r"Essa mensagem foi apagada|Questo messaggio è stato eliminato|Dit bericht is verwijderd)\.?$",
    ),
    Log(
        "Zoom chat",
        r"^(?P<time>(?:[\d-]{10} )?\d\d:\d\d:\d\d)(?:\s+(From|Von|Van|De) +|\t)(?P<name>[^\t\n]{1,99}?)"
        r"(?(2)(?: +(?:[Tt]o|an|naar|à|para) +[^:\n]{1,99}?)? ?:\s|:\t)",
        r"\A(?:Reacted to (?s:.*) with \S+|Hat auf (?s:.*) mit \S+ reagiert|Removed an? \S+ reaction from (?s:.*))\Z"
        # Most other languages share the verb's stem.
        r"|\A(?:\w+ ){0,2}\w*(?:[Rr][eé]a[cg]|реаг)\w* \w{1,4} [\"“„«'](?s:.*) \w{3,7} [^\w\s]\S*\Z"
        r"|\A已使用.{1,8}回应(?s:.*)|(?<=\n)[^:\n]{1,99}:[^\w\0-\u2190]+$"
        r"|\A(?:Replying to|Antwoord verzenden naar|Antworten auf|Respondiendo a|Répondre à|正在回复)\s?"
        r"[\"“„](?s:.*?)[\"”“](?::|\s*$)",
    ),
    Log(
        "Telegram",
        rf"^(?P<name>[^:\n]{{1,64}}), \[(?P<time>{_MOMENT})\]$",
        r"\A\[(?:In reply to |Forwarded from ).*\]$",
    ),
    Log("IRC", r"^\[?(?P<time>\d\d:\d\d(?::\d\d)?)\]? +(?:<[ @+]?(?P<name>[^\s<>]+)>|\*+ |-!- )", r"^=== .*"),
)


def _remove(source: Source, text: str, markup: str, program: str, line: int) -> str:
    """`text`, which begins at `line`, with as many lines and without a program's markup."""
    kept, done = [], 0
    for found in re.finditer(markup, text, re.M):
        line += text.count("\n", done, found.start())
        source.report.format, breaks = program, found[0].count("\n")
        source.set_aside(line, found[0], f"added by {program}")
        kept += [text[done : found.start()], "\n" * breaks]
        line, done = line + breaks, found.end()
    return "".join([*kept, text[done:]])


def without_markup(source: Source, text: str) -> str:
    for name, (sign, markup) in _SERVICES.items():
        if re.search(sign, text):
            text = _remove(source, text, markup, name, 1)
    return text


def read_log(source: Source, text: str) -> list[Utterance] | None:
    """The messages of a chat log, or None if `text` is none."""
    firsts = {log: first.start() for log in _LOGS if (first := re.search(log.opening, text[:3000], re.M))}
    if not firsts:
        return None
    log = min(firsts, key=firsts.__getitem__)
    above, found = text[: firsts[log]], [*re.finditer(log.opening, text, re.M)]
    titled = "Guild: " in above if log.name == "Discord" else not any(map(ends_sentence, above.splitlines()))
    # Many programs write "[2025-03-14 10:00]". An iPhone's export also has marks of its own.
    generic = log.name == "WhatsApp" and re.match(r"\[(?:\d{4}-|(?:\d+ )?[A-Z])", found[0][0])
    dateline = len(found) == 1 and len(re.findall(r"\n.{1,40}: ", text)) > 1
    unnamed = sum(bool(match["name"]) for match in found) <= len(found) / 4
    if (generic and not re.search("(?m)\u200e| omitted>?$", text)) or dateline or unnamed or not titled:
        return None
    source.report.format = log.name
    if above.strip():
        source.set_aside(1, above, "above the first message")
    timed, line = [], above.count("\n") + 1
    for match, stop in zip(found, [*(match.start() for match in found[1:]), len(text)]):
        body = text[match.end() : stop].strip()
        if not match["name"]:
            source.set_aside(line, body, "a notice")
        elif said := one_line(_remove(source, body, log.markup, log.name, line).replace("\u200e", "")):
            turn = Utterance(one_line(match["name"].strip("\u200e\u202a\u202c")), said)
            timed.append((turn, match["time"] + ":00" * (len(match["time"]) == 5), None, f"line {line}"))
        line += text.count("\n", match.start(), stop)
    return with_times(source, timed, in_order=True)
