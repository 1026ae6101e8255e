"""Make a corpus's talk look like the text that users have."""

import random
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate, pairwise
from string import ascii_uppercase

from spacy.util import registry

from ..models.excerpt import Excerpt
from ..pipeline.gold import Augmenter
from ..records import Utterance

_MARKS = re.compile(r"[^\w\s'’-]+|(?<!\w)[-'’]+|-+(?!\w)")
_FILLER = re.compile(r"(?:, | |^)\b(?:uh|um|you know(?=,))(?![\w'-]),?", re.IGNORECASE)
_REPEAT = re.compile(r"\b([\w']+(?: [\w']+){0,2}),? (?=\1(?![\w'-]))", re.IGNORECASE)
_LEAD_INS = [
    f"{link}{pause} {word},"
    for link in ("And", "But", "So")
    for pause in ("", "", ",", "…")
    for word in ("yeah", "yeah", "yeah", "okay", "anyway", "like")
]
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b(?![-'’])")
_TITLES = (
    "Dr.",
    "Dr.",
    "Mr.",
    "Mr.",
    "Mrs.",
    "Ms.",
    "Prof.",
    "St.",
    "Sen.",
    "Gov.",
    "Rev.",
    "Capt.",
    "Sgt.",
    "Mt.",
)
_SURNAMES = (
    "Smith",
    "Nguyen",
    "Okafor",
    "Patel",
    "Garcia",
    "Miller",
    "Kowalski",
    "Tanaka",
    "Brown",
    "Haddad",
)
_AFTER_A_NAME = ("Inc.", "Ltd.", "Corp.", "Co.", "Jr.", "Sr.", "St.", "Ave.", "Dept.")
_BEFORE_A_NAME = ("e.g.", "i.e.", "vs.", "U.S.", "U.K.", "No. 4", "Fig. 2", "cf.")
_SHORT_FORMS = {
    "about": "approx.",
    "like": "e.g.",
    "or": "vs.",
    "today": "at 3 p.m.",
    "tomorrow": "at 9 a.m.",
    "stuff": "etc.",
}


def unpunctuated(text: str) -> str:
    """As a speech recogniser may write it."""
    return " ".join(_MARKS.sub(" ", text).lower().split()) or text


def fluent(text: str) -> str:
    """As an editor would write it: no fillers or stutters."""
    edited = _REPEAT.sub("", _FILLER.sub("", text)).lstrip(" ,")
    return edited if any(map(str.isalnum, edited)) else text


def as_sentence(text: str) -> str:
    """With a capital and a full stop, as captions have for every utterance. A fragment stays one."""
    if text.count(" ") < 3 and text[-1] not in ".?!":
        return text
    text = text.rstrip(", ") or text
    return text[0].upper() + text[1:] + ("." if text[-1].isalnum() else "")


@registry.misc("spacy_posdar.augment.v1")
def build_augmenter_v1(
    *,
    unpunctuate: float = 0.0,
    edit: float = 0.0,
    sentences: float = 0.0,
    anonymous: float = 0.0,
    excerpts: float = 0.0,
    forget_words: float = 0.0,
    lead_ins: float = 0.0,
    abbreviations: float = 0.0,
    split_turns: float = 0.0,
    bare_ends: float = 0.0,
    seed: int = 0,
) -> Augmenter:
    """Each argument is the share changed in that way: of long words, long utterances, or else dialogues."""
    rng = random.Random(seed)

    def casual(text: str) -> str:
        return unpunctuated(text).replace("-", " ").strip() or text

    def forget(text: str) -> str:
        if rng.random() >= forget_words * text.count(" "):
            return text
        words = text.split(" ")
        place = rng.randrange(len(words))
        if len(word := words[place]) > 4 and word.isalpha():
            words[place] = word[:3] + "zq" + word[-3:]  # an unknown word with the same affixes
        return " ".join(words)

    def lead_in(text: str) -> str:
        # SwDA's coders met "But yeah," only as a sentence that was given up.
        first = text.split(" ", 1)[0].strip(",").lower()
        if text.count(" ") < 4 or first in ("and", "but", "so", "yeah") or rng.random() >= lead_ins:
            return text
        keeps_capital = first.split("'")[0] == "i"
        return f"{rng.choice(_LEAD_INS)} {text if keeps_capital else text[0].lower() + text[1:]}"

    def abbreviate(text: str) -> str:
        """Put in a full stop that ends no sentence, or an initial before one that does."""
        if text.count(" ") < 2 or rng.random() >= abbreviations:
            return text
        first, second = (f"{rng.choice(ascii_uppercase)}." for _ in range(2))
        if not (name := _NAME.search(text)):
            words = text.split(" ")
            if places := [place for place, word in enumerate(words[:-1]) if word in _SHORT_FORMS and place]:
                words[places[0]] = _SHORT_FORMS[words[places[0]]]
            elif text[-1] == "." and " the " in text[-16:]:
                words[-1] = f"{words[-1][:-1].title()} {first}"
            return " ".join(words)
        word, titled = name[0], f"{rng.choice(_TITLES)} {name[0]}"
        forms = [
            titled,
            titled,
            titled,
            f"{first} {second} {word}",
            f"{word} {first} {rng.choice(_SURNAMES)}",
        ]
        forms.append(f"{rng.choice(_BEFORE_A_NAME)} {word}")
        if text[name.end() : name.end() + 1] == " ":
            forms.append(f"{word} {rng.choice(_AFTER_A_NAME)}")
        return text[: name.start()] + rng.choice(forms) + text[name.end() :]

    def augment(excerpt: Excerpt) -> list[Excerpt]:
        changes: list[Callable[[str], str]] = [fluent] if rng.random() < edit else []
        changes += [change for change, share in ((lead_in, lead_ins), (abbreviate, abbreviations)) if share]
        if rng.random() < unpunctuate:
            changes.append(casual if rng.random() < 0.25 else unpunctuated)
        elif rng.random() < sentences:
            changes.append(as_sentence)
        texts = [act.text for act in excerpt.utterances]
        for change in [*changes, forget] if forget_words else changes:
            texts = list(map(change, texts))
        nameless = rng.random() < anonymous
        turns = [act.turn for act in excerpt.utterances]
        if split_turns and rng.random() < split_turns:
            share = rng.choice([0.3, 1])
            turns = list(accumulate(int(opens or rng.random() < share) for opens in excerpt.opens_turn()))
        if bare_ends and rng.random() < bare_ends:
            for place in (
                place for place, turn in enumerate(turns) if turns[place + 1 : place + 2] != [turn]
            ):
                texts[place] = texts[place].rstrip(".?!, ") or texts[place]
        acts = [
            Utterance(
                None if nameless else act.speaker,
                text,
                fields=act.fields,
                turn=turn,
                offset=act.offset,
                responds_to=act.responds_to,
            )
            for act, text, turn in zip(excerpt.utterances, texts, turns)
        ]
        changed = replace(excerpt, utterances=acts, source=None)
        if rng.random() >= excerpts:
            return [changed]
        # Each excerpt poses as a whole dialogue, so that a first or last line is no greeting by its place.
        edges = [0]
        while edges[-1] < len(acts):
            edges.append(edges[-1] + rng.randint(1, 10))
        return [changed.part(start, end) for start, end in pairwise(edges)]

    return augment
