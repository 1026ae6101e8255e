"""Tell a topic before a colon ("Aspirin: twice a day") from a speaker, by the rest of the file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..doc.speakers import is_announcement, is_role
from .cues import ends_sentence

# What a person says on taking the floor, and an entry in a list does not.
_PERSONAL = re.compile(
    r"^\W*(?:yeah|yes|yep|no|nope|ok|okay|right|sure|fine|good|great|true|agreed|exactly|same|sounds|hi|hello|"
    r"hey|bye|thanks|thank|sorry|please|oh|ah|uh|um|mm+|hmm+|mhm|wow|lol|haha|so|well|and|but|because|maybe)\b"
    r"|\b(?:i|me|my|we|us|our)\b|[?!]$",
    re.I,
)
_ADDRESSED = re.compile(
    r"(?:, |\b(?i:thanks|thank you|hi|hello|hey|welcome|this is|i['’]m) )(\w+)(?=[.?!]|$)"
)
_FEW_LINES = 2


class Opened(NamedTuple):
    """A line, with the name that seems to open it."""

    name: str | None
    speech: str
    marked: bool  # by a time or a voice tag
    leads: bool  # a paragraph or a cue


def find_topics(lines: Sequence[Opened]) -> set[str]:
    """The seeming names that are part of what was said."""
    places: dict[str, list[int]] = defaultdict(list)
    for index, line in enumerate(lines):
        if line.name:
            places[line.name].append(index)
    topics = {name for name in places if is_announcement(name)}
    if sum(len(places[name]) for name in topics) > len(lines) / 2 and len(topics) == len(places):
        return set()  # "First" and "Second" are all the speakers there are
    doubted = {
        name
        for name, own in places.items()
        if len(own) <= _FEW_LINES and all(lines[index].speech for index in own) and not is_role(name)
    }
    if doubted:
        speakers = {name: own for name, own in places.items() if name not in topics}
        doubted -= {name for line in lines for name in _ADDRESSED.findall(line.speech)}
        topics |= _unlike_speakers(lines, speakers, doubted - topics)
    return topics


def _unlike_speakers(lines: Sequence[Opened], places: dict[str, list[int]], doubted: set[str]) -> set[str]:
    regular = [lines[index] for own in places.values() if len(own) > 1 for index in own]
    if any(line.marked for line in regular):
        regular = [line for line in regular if line.marked or line.name not in doubted]
    habitual = len(regular) > _FEW_LINES
    marked = habitual and all(line.marked for line in regular)
    leading = habitual and all(line.leads for line in regular)
    upper_case = habitual and all(str(line.name).isupper() for line in regular)
    marks_mean_names = all(line.name for line in lines if line.marked)
    nameless_lines = _count_nameless_lines(lines, places)
    capitalised = _is_capitalised(lines, doubted)

    def is_topic(name: str, index: int) -> bool:
        line = lines[index]
        if marked and not line.marked:
            return True
        if (line.marked and marks_mean_names) or _PERSONAL.search(line.speech):
            return False
        # "Ann", "Ann Lee" and "ann" are names far more often than not.
        like_a_name = len(name) < 4 or sum(len(word) > 1 for word in name.split()) > 1 or name[0].islower()
        if nameless_lines > _FEW_LINES * like_a_name and not name.isupper():
            return True
        answers = index > 0 and len(places) > 1 and lines[index - 1].speech.endswith("?")
        if like_a_name or answers:
            return False
        runs_on = capitalised and line.speech[0].islower()
        return runs_on or (leading and not line.leads) or (upper_case and not name.isupper())

    return {name for name in doubted if all(is_topic(name, index) for index in places[name])}


def _count_nameless_lines(lines: Sequence[Opened], places: dict[str, list[int]]) -> int:
    """The lines of speech above the first name, where most lines have no name and none comes back."""
    if not places or len(places) > len(lines) / 2 or any(len(own) > 1 for own in places.values()):
        return 0
    above = [line.speech for line in lines[: min(own[0] for own in places.values())]]
    spoken = sum(ends_sentence(text) or text[:1].islower() for text in above)
    return spoken if spoken >= len(places) else 0


def _is_capitalised(lines: Sequence[Opened], doubted: set[str]) -> bool:
    """Whether this file's turns and sentences begin with a capital."""
    initials = [
        line.speech[:1]
        for before, line in zip([None, *lines], lines)
        if (not before or ends_sentence(before.speech) or line.name not in (None, before.name))
        and not (line.name in doubted and line.speech[:1].islower())
    ]
    return sum(map(str.isupper, initials)) > 9 * sum(map(str.islower, initials))
