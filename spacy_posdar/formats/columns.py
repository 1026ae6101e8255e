"""Find which column of a table, or which key of a record, holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True, slots=True)
class Columns:
    """Columns that the user named. The others are found by their usual names."""

    dialogue: str | None = None
    speaker: str | None = None
    text: str | None = None
    label: str | None = None
    start: str | None = None
    end: str | None = None


def _compounds(stems: str, endings: str) -> str:
    return " ".join(stem + ending for stem in stems.split() for ending in ["", *endings.split()])


_TIME_ENDINGS = "time s sec seconds times ms timems offset offsetmillis ts"
# Best first. Names joined by "|" are equally good, so a table that has two of them is ambiguous.
_USUAL_NAMES = {
    "text": "text|utterance|transcript|transcription|content|message|sentence|utterancetext|messagetext "
    "utterances speech body messagebody rawtext msg utt said punctuatedword word words value parts contents line "
    "dialogue dialog texte texto tekst testo",
    "speaker": _compounds("speaker spk spkr", "name label id tag code s") + " participant "
    "participantname who speakerrole author authorname sender sendername from role authorrole participantrole "
    "character talker interlocutor person name participantid username user authorid senderid caller channel "
    "sprecher locuteur hablante spreker falante",
    "dialogue": "dialogueid|dialogid|conversationid|convid|convoid dialogue|dialog|conversation "
    "conversationno conversationnumber dialogueno dialoguenumber callid chatid meetingid interviewid "
    "threadid sessionid transcriptid recordingid episodeid call chat meeting interview thread session "
    "recording episode root fileid filename file",
    "label": "label|dialogueact|dialogact|speechact|acttag|damslacttag|da labels goldlabel gold "
    "code|tag|category|class|intent|annotation act",
    "start": _compounds("start begin beg onset", _TIME_ENDINGS)
    + " sttime tmin beginn anfang début inicio time timestamp timecode ts datetime createdat sentat",
    "end": _compounds("end stop finish", _TIME_ENDINGS) + " entime tmax ende fin",
}
_RANKS = {
    role: {name: rank for rank, equals in enumerate(names.split()) for name in equals.split("|")}
    for role, names in _USUAL_NAMES.items()
}
_TIME_ROLES = ("start", "end")
_UNIT = re.compile(
    r"[(\[][^()\[\]]*[)\]]\s*$|[ _](?:ms|millis(?:econds)?|secs?|seconds|mins?|minutes)$", re.I
)
_NOT_A_LETTER = re.compile(r"[\W_]+")


def plain_name(name: str) -> str:
    """Without case and separators, so that "Call ID", "call_id" and "callId" are one name."""
    return _NOT_A_LETTER.sub("", name).casefold()


def match_columns(header: Sequence[str], named: Columns) -> dict[str, list[int]]:
    """For each role that some column fits, the columns that fit it best."""
    names, matches = [*map(plain_name, header)], {}
    for role in _RANKS:
        if wanted := getattr(named, role):
            exact = [index for index, name in enumerate(header) if name.strip() == wanted]
            matches[role] = exact or [index for index, name in enumerate(names) if name == plain_name(wanted)]
    without_units = [plain_name(_UNIT.sub("", name)) for name in header]
    for role, ranks in _RANKS.items():
        if role in _TIME_ROLES:  # these come last
            names = without_units
        fitting = [index for index, name in enumerate(names) if name in ranks]
        if fitting and role not in matches:
            taken = {index for indices in matches.values() for index in indices}
            free = [index for index in fitting if index not in taken]
            best = min((ranks[names[index]] for index in free), default=0)
            matches[role] = [index for index in free if ranks[names[index]] == best]
    return {role: indices for role, indices in matches.items() if indices}


def find_columns(header: Sequence[str], named: Columns, labelled: bool) -> dict[str, int]:
    """The column of each role. Raises LookupError, with the cause, if one is missing or ambiguous."""
    matches = match_columns(header, named)
    for role in _RANKS:
        wanted, indices = getattr(named, role), matches.get(role, [])
        if role == "label" and not labelled:
            matches.pop(role, None)
        elif not indices and (wanted or role in ("text", "label")):
            missing = f"no column {wanted!r}" if wanted else f"no {role} column"
            raise LookupError(f"{missing} among {_listed(header)}; name the right one with --{role}-column")
        elif len(indices) > 1 and role not in _TIME_ROLES:
            rivals = _listed([header[index] for index in indices])
            raise LookupError(f"the {role} column could be any of {rivals}; name one with --{role}-column")
    return {role: indices[0] for role, indices in matches.items()}


@lru_cache(maxsize=256)
def find_keys(keys: tuple[str, ...], named: Columns) -> dict[str, str]:
    """The key of each role in a JSON record. Beside "content", "text" is the speech."""
    matches = match_columns(keys, named)
    if not named.text and "text" in keys:
        matches["text"] = [keys.index("text")]
    return {role: keys[indices[0]] for role, indices in matches.items()}


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:20] if name)
