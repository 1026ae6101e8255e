"""What English punctuation settles about where utterances start. It serves only the segmenters
that were trained on transcribed corpora, which teach too little of it.
"""

import re

from spacy.lang.en.stop_words import STOP_WORDS

_MARK = re.compile(r"""[.?!]["”’')]* +(?=["“‘'(]?(\w+))""")
_INSIDE = frozenset(
    "Mr Mrs Ms Mx Dr Prof St Mt Gen Sen Rep Gov Rev Sgt Capt Lt Col Fig vs approx cf e.g i.e E.g I.e".split()  # noqa: SIM905
)
# These may also end a sentence, so before a capital the model decides.
_AMBIGUOUS = re.compile(r"(?:\w+\.)+\w|[^\W\d]|etc|Inc|Ltd|Co|Corp|Jr|Sr|Ave|Dept")
_LOOK_BACK = 24  # characters: a first name and an initial
# A letter after one of these is no initial.
_LETTERED = re.compile(
    r"(?i:plan|option|vitamin|section|appendix|group|team|type|grade|room|gate|part) [A-Z]"
)
_NO_SURNAMES = STOP_WORDS | {"yeah", "yes", "okay", "oh", "right", "thanks", "thank", "let", "um", "uh"}


def _inside_a_name(before: list[str], following: str) -> bool:
    """As in "John F. Kennedy" and "J. K. Rowling", but not "Ask Mary B. Then go"."""
    if not before or len(before[-1]) > 1 or not before[-1].isupper() or before[-1] == "I":
        return False
    after_a_name = len(before) > 1 and before[-2][0].isupper() and before[-2][-1] not in ":,"
    next_initial = len(following) == 1 and following not in "AI"
    return next_initial or (after_a_name and following.lower() not in _NO_SURNAMES)


def follow_punctuation(text: str, cuts: list[int]) -> list[int]:
    """These character offsets, plus the clear starts of sentences, and less those after an abbreviation."""
    starts = set(cuts)
    for mark in _MARK.finditer(text):
        before = text[max(mark.start() - _LOOK_BACK, 0) : mark.start()].split()
        word = before[-1].lstrip('("“') if before and mark[0][0] == "." else ""
        capital, ambiguous = mark[1][0].isupper(), _AMBIGUOUS.fullmatch(word)
        if capital and ambiguous and _LETTERED.fullmatch(" ".join(before[-2:])):
            starts.add(mark.end())
        elif word in _INSIDE or (ambiguous and (not capital or _inside_a_name(before, mark[1]))):
            starts.discard(mark.end())
        elif capital and not ambiguous and not word.endswith(".") and not word.isdigit():
            starts.add(mark.end())
    return sorted(starts)
