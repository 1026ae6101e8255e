"""Tell a speaker's name at the start of a line from a colon in ordinary speech."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

_TIME = r"\d{1,3}:\d\d?(?::\d\d?)?(?:[.,]\d{1,3})?(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?"
_DURATION = r"(?:\d\d?h )?(?:\d\d?m )?\d{1,5}(?:\.\d{1,3})?s"
_MONTH = r"(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
# A date in words that ends its line is a header's.
_DATE = rf"\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}},?[ T]|(?:\d\d? {_MONTH}|{_MONTH} \d\d?),? \d{{4}},? (?!{_TIME}$)"
# A time or a range of times, with or without brackets.
STAMP = (
    rf"(?P<bracket>[\[(])?(?P<start>(?:{_DATE})?{_TIME}|(?<=[\[(]){_DURATION})"
    rf"(?:\]? ?(?:--?>|[-–\t]|to|,(?=\d+:\d+:)) ?\[?(?P<end>{_TIME}|{_DURATION}))?(?(bracket)[\])])"
)
# All before the first colon that is not part of a time.
_LABEL = re.compile(
    r"\s*+([^\s:：?!\"“][^:：?!]{0,99}+(?::(?<=\d:)\d[^:：?!]{0,80}+){0,4}+)(?:：|:(?:\*\*|(?![\d\W])|(?!\S)))\s*"
)
_STAMP_BEFORE = re.compile(rf"{STAMP}\s*(?:[-–|]\s)?")
_STAMP_BEHIND = re.compile(rf"(?:\s[-–|•])?\s?{STAMP}$")
_STAMP_AFTER = re.compile(rf"{STAMP}\s*")
_DECORATION = re.compile(r"^(?:>>+|[-*•] |\d{1,4}(?:[.)] |  |\t)(?=\s*[^\W\d]))|\*\*")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\|.*")
_WORD = re.compile(r"\w[\w'’-]*")
# How meeting software names people who gave no name.
_HANDLE = re.compile(
    r"(?:speaker|participant|person|user|guest|student|child) \w{1,3}|[\w.+-]+@[\w.-]+"
    r"|\w+['’]s (?:iphone|ipad|phone|laptop|macbook)(?: .{1,10})?",
    re.I,
)
_MAX_WORDS = 6
NOBODY = "(nobody)"  # Opens a line whose speaker is not known.


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NAME_PARTICLES = _words("al and bin da de del della den der di dos du el from la le of the van von y")
# No name holds one of these in lower case, and nearly every clause does.
_CLAUSE_WORDS = _words(
    "about am answer are be but can could did do does example follows had has have he here here's how i i'd "
    "i'll i'm idea if is it it's let's like me more my not point problem question reason said say says she "
    "so that that's there there's these they thing things think this to was we were what when why will with "
    "would you your"
)
_SMALL_WORDS = _words("a an another following is my of one our the their three two was your")
_ROLES = _words("agent assistant caller guest host interviewer member officer participant speaker voice")
# Words that announce speech, or a time.
_ANNOUNCERS = _words(
    "actually again also and anyway but example finally first fyi honestly listen look no note now ok okay "
    "please ps remember reminder second so status third translation update warning well yeah yes "
    "action actions address advice agenda background caution conclusion context correction date deadline "
    "decision decisions diagnosis disclaimer dosage dose fact goal goals important ingredients instructions "
    "item items location nb next notes option outcome plan quote reason recap result results solution step "
    "steps summary takeaway takeaways tip todo topic total about around at by maybe today tomorrow until"
)
_PEOPLE = _ROLES | _words(
    "all audience both chair child client clerk coach customer doctor everyone father judge man "
    "manager moderator mother narrator nurse operator patient presenter reporter student teacher therapist "
    "unknown user witness woman"
)


def split_speakers(
    lines: Sequence[str], speakers: Collection[str] | None = None
) -> list[tuple[str | None, int]]:
    """For each line of one dialogue: the name that opens it, if any, and the offset of its speech.

    A time beside a name lies before that offset. `speakers`, if given, are all the names there are.
    """
    labels = [_LABEL.match(line) if ":" in line or "：" in line else None for line in lines]
    candidates = [label and _name_in(label[1]) for label in labels]
    counts = Counter(filter(None, candidates))
    names = named_among(counts, speakers)
    lower_case = {name for name in names if name[0].islower() and counts[name] == 1 and not speakers}
    if lower_case and (len(names) == 1 or any(name[0].isupper() for name in names)):
        names -= lower_case & _wrapped_openings(lines, candidates)
    openings: list[tuple[str | None, int]] = [
        (name, label.end()) if label and name in names else (None, 0)
        for label, name in zip(labels, candidates)
    ]
    stamps = {
        at: stamp
        for at, (name, offset) in enumerate(openings)
        if name
        and lines[at].startswith(("[", "("), offset)
        and (stamp := _STAMP_AFTER.match(lines[at], offset))
    }
    habitual = len(stamps) > counts.total() / 2
    talkers = {name for at, (name, _) in enumerate(openings) if at not in stamps}
    for at, stamp in stamps.items():
        answers = stamp["bracket"] == "(" or (stamp.end() == len(lines[at]) and openings[at][0] in talkers)
        if habitual or not answers:
            openings[at] = (openings[at][0], stamp.end())
    return openings


def named_among(counts: Counter[str], speakers: Collection[str] | None = None) -> set[str]:
    """Which of the labels that open lines, so many times each, are speakers."""
    if speakers:
        listed = {name.casefold() for name in speakers}
        return {name for name in counts if name.casefold() in listed or name == NOBODY}
    names = {name for name, count in counts.items() if is_name(name, recurs=count > 1)}
    # "Note" is no speaker, but "First" and "Second" are if they take turns and nobody else does.
    announcements = set(filter(_is_announcement, names))
    return names if len(names) > 1 and names == announcements else names - announcements


@lru_cache(maxsize=4096)
def _name_in(label: str) -> str | None:
    name = _DECORATION.sub("", label).strip()
    if ":" in name or "s)" in name or "s]" in name:
        if stamp := _STAMP_BEFORE.match(name):
            name = _DECORATION.sub("", name[stamp.end() :])
            if not stamp["bracket"] and stamp["start"].count(":") == 1 and name[:1].islower() and " " in name:
                return None  # "9:30 suits me: thanks"
        elif stamp := _STAMP_BEHIND.search(name):
            name = name[: stamp.start()]
    name = name.strip()
    if name.startswith("[") and name.endswith("]"):
        name = name[1:-1]
    return None if ":" in name or name.startswith("[") else name or None


def _wrapped_openings(lines: Sequence[str], candidates: list[str | None]) -> set[str]:
    """In wrapped text and captions, a line can begin in mid-sentence, just before a colon."""
    return {
        candidate
        for before, named, candidate, line in zip(lines, candidates, candidates[1:], lines[1:])
        if candidate
        and line.lstrip().startswith(candidate)
        and (before.rstrip()[-1:].isalpha() or before.rstrip().endswith(","))
        and (not named or (named[0].isupper() and _ends_on_small_word(before)))
    }


def _ends_on_small_word(line: str) -> bool:
    return line.rsplit(None, 1)[-1] in _SMALL_WORDS


def _is_announcement(candidate: str) -> bool:
    """Whether `candidate` is like "Note", "Next steps" or "Item 2"."""
    words = [word for word in candidate.lower().split() if len(word) > 1 and not word.isdigit()]
    return bool(words) and _ANNOUNCERS.issuperset(words)


def is_role(candidate: str) -> bool:
    """Whether `candidate` is like "Nurse", "Second Caller" or "Speaker 2"."""
    return not _PEOPLE.isdisjoint(re.split(r"[\W_]", candidate.lower())) or bool(_HANDLE.fullmatch(candidate))


def is_name(candidate: str, *, recurs: bool) -> bool:
    """Whether `candidate` could name a speaker. More is allowed of one that opens several lines."""
    words = _WORD.findall(_ASIDE.sub(" ", candidate)) or _WORD.findall(candidate)
    if len(words) <= 1:
        return recurs or (bool(words) and words[0].lower() not in _ANNOUNCERS)
    if len(words) > _MAX_WORDS:
        return False
    lowered = [word.lower().replace("’", "'") for word in words]
    clause_words = sum(word in _CLAUSE_WORDS for word in lowered)
    if all(not word[0].islower() or word in _NAME_PARTICLES for word in words):
        # "Will Smith" is a name; "HERE IS THE THING" is not.
        return recurs or (clause_words < 2 and (lowered[0] not in _ANNOUNCERS or lowered[-1] in _PEOPLE))
    if _HANDLE.fullmatch(candidate):
        return True
    if clause_words:
        # "will smith" is a name, if it comes back.
        return recurs and lowered[0] == "will" and len(words) == 2 and clause_words == 1
    if recurs:
        return True
    if lowered[0] in _SMALL_WORDS or lowered[0] in _ANNOUNCERS:
        return False
    if lowered[-1] in _ROLES or (len(words) == 2 and (words[1].isdigit() or len(words[1]) == 1)):
        return True
    return words[0].islower() and "," not in candidate and len(set(lowered) - _NAME_PARTICLES) <= 2
