"""From a Doc to its turns and utterances, and back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

import numpy as np
from spacy.attrs import IDX, IS_SPACE, LENGTH, ORTH, SENT_START, SPACY
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from .acts import ACTS_KEY, FORMAT_VERSION, check_version
from .doc.speakers import split_speakers

TURNS_KEY = "dialogue_turns"
# Opens a line whose speaker is not known, where a bare line would be misread.
_NOBODY = "(nobody)"


@dataclass(slots=True)
class Utterances:
    """What was said in a Doc, without names and line ends. Every field has one entry an utterance."""

    starts: np.ndarray
    ends: np.ndarray
    start_chars: np.ndarray
    end_chars: np.ndarray
    texts: list[str]
    speakers: list[str | None]


def text_of(doc: Doc) -> str:
    """`doc.text`, which makes a Token for every token and is three times slower on a long Doc."""
    if len(doc) < 200:
        return doc.text
    orths, spaces = doc.to_array([ORTH, SPACY]).T
    distinct, numbers = np.unique(orths, return_inverse=True)
    words = np.array([*map(doc.vocab.strings.__getitem__, distinct.tolist())], object)
    return "".join(np.stack([words, words + " "])[spaces, numbers].tolist())


class Turns:
    """A Doc's turns. `cut` gives its utterances, for training, tagging and scoring alike."""

    def __init__(self, doc: Doc) -> None:
        self.doc = doc
        self.text = text_of(doc)
        tokens = doc.to_array([IDX, LENGTH, IS_SPACE, SENT_START]).view(np.int64).reshape(-1, 4)
        self._token_starts = tokens[:, 0]
        self._token_ends = tokens[:, 0] + tokens[:, 1]
        self._visible = tokens[:, 2] == 0
        self._sentence_starts = self._token_starts[tokens[:, 3] == 1]
        self.has_sentences = bool(tokens[1:, 3].any())
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.speakers: list[str | None] = []
        if TURNS_KEY in doc.spans:
            self._read_group(doc.spans[TURNS_KEY])
        else:
            self._read_lines()

    def _read_group(self, group: SpanGroup) -> None:
        check_version(group)
        # Characters, since retokenizing leaves a group's token indices stale.
        turns = group.attrs.get("turns") or [(turn.start_char, turn.end_char, turn.label_) for turn in group]
        for start, end, speaker in turns:
            self.starts.append(start)
            self.ends.append(end)
            self.speakers.append(speaker or None)

    def _read_lines(self) -> None:
        lines = self.text.splitlines(keepends=True)
        speaker = None
        end = 0
        for line, (name, offset) in zip(lines, split_speakers(lines)):
            start, end = end, end + len(line)
            if speaker and not name and self.has_sentences:
                self.ends[-1] = end  # a sentence may run over one speaker's wrapped lines
                continue
            speaker = None if name == _NOBODY else name or speaker
            self.starts.append(start + offset)
            self.ends.append(end)
            self.speakers.append(speaker)

    @property
    def texts(self) -> list[str]:
        return [self.text[start:end] for start, end in zip(self.starts, self.ends)]

    def cut(self, offsets: Sequence[int] | np.ndarray = ()) -> Utterances:
        """Cut at every turn, at the Doc's sentence boundaries, and at these character offsets."""
        # Turn 0 stands for whatever precedes the first speech.
        turn = np.searchsorted(np.array(self.starts, np.int64), self._token_ends)
        spoken = np.flatnonzero(self._visible & (self._token_starts < np.array([0, *self.ends])[turn]))
        cuts = np.sort(np.concatenate([self._sentence_starts, np.asarray(offsets, np.int64)]))
        piece = turn[spoken] + np.searchsorted(cuts, self._token_starts[spoken], side="right")
        edges = np.ones(len(spoken) + 1, bool)
        edges[1:-1] = piece[1:] != piece[:-1]
        first, last = spoken[edges[:-1]], spoken[edges[1:]]
        start_chars, end_chars = self._token_starts[first], self._token_ends[last]
        texts = [self.text[start:end] for start, end in zip(start_chars.tolist(), end_chars.tolist())]
        speakers = [self.speakers[number - 1] for number in turn[first].tolist()]
        return Utterances(first, last + 1, start_chars, end_chars, texts, speakers)

    def set_sentences(self, doc: Doc, utterances: Utterances) -> None:
        """Make each utterance a sentence, with the name before it and the line end after it."""
        if self.has_sentences:
            return
        visible = np.flatnonzero(self._visible)
        start_sentences(doc, visible[np.searchsorted(visible, utterances.ends[:-1])])


def start_sentences(doc: Doc, tokens: np.ndarray | list[int]) -> None:
    """Sentences start at the first token and at these. The rest are marked too, or later components cut there."""
    flags: Any = np.full(len(doc), -1, np.int64)
    flags[:1] = flags[tokens] = 1
    doc.from_array([SENT_START], flags.view(np.uint64))


def make_dialogue(nlp: Language, turns: Iterable[tuple[object, str]]) -> Doc:
    """A Doc, ready for `nlp()` or `nlp.pipe`, of `(speaker, text)` pairs. A speaker may be None."""
    texts, places, start = [], [], 0
    for number, turn in enumerate(turns, 1):
        if not isinstance(turn, tuple | list) or len(turn) != 2 or not isinstance(turn[1], str):
            raise TypeError(f"Turn {number}: expected a (speaker, text) pair, got {turn!r:.80}")
        speaker, text = turn
        texts.append(text)
        places.append((start, start + len(text), "" if speaker is None else str(speaker)))
        start += len(text) + 1
    doc = nlp.make_doc("\n".join(texts))
    spans = _spans_at(doc, places)
    attrs = {"version": FORMAT_VERSION, "turns": places}
    doc.spans[TURNS_KEY] = SpanGroup(doc, name=TURNS_KEY, attrs=attrs, spans=spans)
    return doc


def make_gold_doc(
    nlp: Language,
    utterances: Iterable[tuple[str | None, str, str | None]],
    *,
    id: str | None = None,
    whole_turns: bool = False,
) -> Doc:
    """A training Doc of `(speaker, text, label)` triples: one a line, or one turn a line.

    spaCy's commands rebuild their input from the text alone, so the speakers stand in it, as letters.
    """
    names: dict[str, str] = {}
    pieces: list[str] = []
    places, starts, end = [], [], 0
    previous = None
    for speaker, text, label in utterances:
        if not (text := " ".join(text.split())):
            continue
        opening = f"{_NOBODY}: " if previous is not None or ":" in text or "：" in text else ""
        if speaker is not None:
            letter = ascii_uppercase[len(names)] if len(names) < len(ascii_uppercase) else f"S{len(names)}"
            opening = names.setdefault(speaker, letter) + ": "
        gap = "\n" if pieces else ""
        if whole_turns and speaker is not None and speaker == previous:
            gap, opening = " ", ""
        pieces += [gap, opening, text]
        starts.append(end + len(gap))
        end = starts[-1] + len(opening) + len(text)
        if label:
            places.append((end - len(text), end, label))
        previous = speaker
    doc = nlp.make_doc("".join(pieces))
    start_sentences(doc, np.flatnonzero(np.isin(doc.to_array(IDX), starts)))
    attrs = {"version": FORMAT_VERSION, "id": id}
    doc.spans[ACTS_KEY] = SpanGroup(doc, name=ACTS_KEY, attrs=attrs, spans=_spans_at(doc, places))
    return doc


def _spans_at(doc: Doc, places: list[tuple[int, int, str]]) -> list[Span]:
    bounds = np.searchsorted(doc.to_array(IDX).astype(np.int64), [place[:2] for place in places]).tolist()
    return [Span(doc, start, end, place[2]) for (start, end), place in zip(bounds, places) if start < end]


def labelled_utterances(doc: Doc) -> tuple[Utterances, list[str | None]]:
    """The utterances of a Doc that has acts on it, with each one's label or None."""
    acts = sorted((act.start_char, act.end_char, act.label_) for act in doc._.dialogue_acts)
    utterances = Turns(doc).cut([edge for act in acts for edge in act[:2]])
    acts.insert(0, (-1, -1, ""))
    starts = utterances.start_chars
    around = np.searchsorted([act[0] for act in acts], starts, side="right") - 1
    labels = [
        acts[number][2] or None if start < acts[number][1] else None
        for number, start in zip(around.tolist(), starts.tolist())
    ]
    return utterances, labels


def visible_offsets(doc: Doc) -> np.ndarray:
    """For each character offset, the visible characters before it: a place that any tokenization shares."""
    characters = np.frombuffer(text_of(doc).encode("utf-32-le"), "<U1")
    return np.concatenate([[0], np.cumsum(~np.char.isspace(characters))])
