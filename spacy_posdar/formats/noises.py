"""Remove what a transcriber wrote in brackets about sounds, and keep what was said in brackets."""

import re

from .source import Source

_BRACKETED = re.compile(r"\[([^\[\]]{1,80})\](?!\()|\(([^()]{1,60})\)")
_SOUNDS = (
    r"laugh(?:s|ter|ing)?|chuckl(?:es?|ing)|giggl(?:es?|ing)|cough(?:s|ing)?|sigh(?:s|ing)?|gasps?|groans?|"
    r"sneezes?|sniffs?|scoffs?|grunts?|inhales?|exhales?|breath(?:es|ing)?|throat|cr(?:ies|ying)|sob(?:s|bing)|"
    r"applause|clapping|cheer(?:s|ing)|music|jingle|noises?|static|silence|pauses?|beeps?|ring(?:s|ing)|"
    r"inaudible|unintelligible|indistinct|indiscernible|unclear|cross-?talk|overlapping|phonetic|sic|"
    r"blank_audio|speaker_turn"
)
_SETTINGS = (
    r"a|all|and|audience|background|both|clears|crowd|dramatic|ends|fades|gentle|in|intro|light|long|loud|"
    r"loudly|nervous|out|outro|phone|playing|plays|short|soft|softly|speech|theme|upbeat|\d+"
)
_SOUND = re.compile(rf"\b(?:{_SOUNDS})\b", re.I)
_ONLY_SOUNDS = re.compile(rf"\W*(?:(?:{_SOUNDS}|{_SETTINGS})\b\W*)+", re.I)
_LETTER = re.compile(r"[^\W_]")


def is_sound(words: str) -> bool:
    return bool(_SOUND.search(words) and _ONLY_SOUNDS.fullmatch(words))


def drop_noises(source: Source, place: str | int, text: str, described: bool = False) -> str:
    """`text` without noises. `described`: brackets around the whole of it describe a sound, whatever they hold."""
    if "[" not in text and "(" not in text:
        return text

    def replace(found: re.Match[str]) -> str:
        whole = described and len(found[0]) == len(text) and (found[1] or text.isupper())
        if not (whole or is_sound(found[1] or found[2])):
            return found[0]
        source.set_aside(place, found[0], "a sound")
        return " "

    spoken = " ".join(_BRACKETED.sub(replace, text).split())
    return spoken if spoken == text or _LETTER.search(spoken) else ""
