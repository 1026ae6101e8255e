"""Rejoin cues and timed words, which are cut by the clock, into turns."""

import re
from collections.abc import Iterable
from itertools import chain

from ..records import Utterance

# Speaker, text, start, end. A cue without text marks a change to a speaker who has no name.
Cue = tuple[str | None, str, float | None, float | None]
CHANGE: Cue = (None, "", None, None)

_SENTENCE_ENDS = tuple(".?!。？！؟।")
_CLOSERS = "\"'”’»)]」"
_NOT_AN_END = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e)|\.\.)\.$")
_CONTINUERS = r"m+-?h+m+|m{2,}|h+m+|u[hm][- ]?hu[hm]"
_ACKNOWLEDGEMENTS = "yeah|yes|yep|yup|right|ok|okay|sure|oh|ah|uh|um|wow|true|exactly|i see|got it"
_CONTINUER = re.compile(rf"(?:(?:{_CONTINUERS})\b\W*)+", re.I)
_BACKCHANNEL = re.compile(rf"(?:(?:{_CONTINUERS}|{_ACKNOWLEDGEMENTS})\b\W*)+", re.I)
_LONG_TURN = 5_000  # characters, after which a monologue is cut at the end of a sentence
_LONGEST_TURN = 50_000  # and after which it is cut at any cue
_RESUMES_WITHIN = 3.0  # seconds
_PAUSE = 1.0  # seconds of silence on one channel, after which another may take the floor


def ends_sentence(text: str) -> bool:
    text = text.rstrip(_CLOSERS)
    return text.endswith(_SENTENCE_ENDS) and not _NOT_AN_END.search(text[-6:])


def join_cues(cues: Iterable[Cue]) -> list[Utterance]:
    """One turn for each run of a speaker's cues. A sentence goes on across a listener's "mm-hmm"."""
    runs = _runs(cues)
    punctuated = any(ends_sentence(run.text) for run in runs)
    turns: list[Utterance] = []
    floor: Utterance | None = None  # the last turn that was no backchannel
    asides: list[Utterance] = []
    for run in runs:
        if floor and asides and _resumes(floor, asides, run, punctuated):
            shift = len(floor.text) + 1
            floor.times += [(offset + shift, start, end) for offset, start, end in run.times]
            floor.text += " " + run.text
            asides = []
            continue
        turns.append(run)
        if floor and run.speaker != floor.speaker and len(asides) < 3 and _is_short(run.text):
            asides.append(run)
        else:
            floor, asides = run, []
    return turns


def _runs(cues: Iterable[Cue]) -> list[Utterance]:
    runs: list[tuple[Utterance, list[str]]] = []
    last, length = "", 0
    for speaker, text, start, end in cues:
        if text:
            ended = (speaker is None or length > _LONG_TURN) and ends_sentence(last)
            if not last or speaker != runs[-1][0].speaker or ended or length > _LONGEST_TURN:
                runs.append((Utterance(speaker, ""), []))
                length = 0
            run, texts = runs[-1]
            texts.append(text)
            run.times.append((length, start, end))
            length += len(text) + 1
        last = text
    for run, texts in runs:
        run.text = " ".join(texts)
    return [run for run, _ in runs]


def _is_short(text: str) -> bool:
    return len(text) < 30 and text.count(" ") < 3


def _resumes(floor: Utterance, asides: list[Utterance], run: Utterance, punctuated: bool) -> bool:
    if run.speaker is None or run.speaker != floor.speaker:
        return False
    if ends_sentence(floor.text) or len(floor.text) > _LONGEST_TURN:
        return False
    stopped, resumed = floor.times[-1][2], run.times[0][1]
    if stopped is not None and resumed is not None and resumed - stopped > _RESUMES_WITHIN:
        return False
    if not punctuated:
        # Nothing shows that the sentence was unfinished, and "yes" may be an answer.
        return all(_CONTINUER.fullmatch(aside.text) for aside in asides)
    return all(
        _BACKCHANNEL.fullmatch(aside.text) or (run.text[0].islower() and aside.text[-1] in ".!")
        for aside in asides
    )


def interleave(channels: list[list[Cue]]) -> Iterable[Cue]:
    """Merge channels by time. Phrases stay whole, so that overlapping talk is not cut into single words."""
    if len(channels) == 1:
        return channels[0]
    phrases: list[list[Cue]] = []
    for cues in channels:
        for last, cue in zip([CHANGE, *cues], cues):
            pause = (cue[2] or 0) - (last[3] or 0)
            if cue[0] != last[0] or not last[1] or pause > _PAUSE or ends_sentence(last[1]):
                phrases.append([])
            phrases[-1].append(cue)
    phrases.sort(key=lambda phrase: (phrase[0][3] or 0) if phrase[0][2] is None else phrase[0][2])
    return chain.from_iterable(phrases)
