"""From a Doc to its turns and utterances, and back."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import IDX, IS_SPACE, LENGTH, ORTH, SENT_START, SPACY
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc, Span

from ..records import Utterance
from .groups import TURNS_KEY, get_group, set_group, spans_at
from .speakers import split_speakers

# Opens a line whose speaker is not known, where a bare line would be misread.
NOBODY = "(nobody)"
# spaCy's tokenizer takes quadratic time over a run such as "!!!!", so it gets a long one in parts.
_LONG_RUN, _RUN_PART = re.compile(r"(?<!\S)\S{300,}"), 64


class Located(NamedTuple):
    """What was said in a Doc, without names and line ends, and where."""

    utterances: list[Utterance]
    chars: np.ndarray  # [2, utterances]: starts and ends
    tokens: np.ndarray  # [2, utterances]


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

    def __init__(self, doc: Doc, *, use_sentences: bool = True) -> None:
        self.doc = doc
        self.text = text_of(doc)
        tokens = doc.to_array([IDX, LENGTH, IS_SPACE, SENT_START]).view(np.int64).reshape(-1, 4)
        self._token_starts = tokens[:, 0]
        self._token_ends = tokens[:, 0] + tokens[:, 1]
        self._visible = tokens[:, 2] == 0
        self._may_set_sentences = not tokens[1:, 3].any()
        self.has_sentences = use_sentences and not self._may_set_sentences
        self._sentence_starts = self._token_starts[(tokens[:, 3] == 1) & self.has_sentences]
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.speakers: list[str | None] = []
        if (group := get_group(doc, TURNS_KEY)) is None:
            self._read_lines()
        for start, end, speaker in sorted(
            (turn.start_char, turn.end_char, turn.label_) for turn in group or ()
        ):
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
            speaker = None if name == NOBODY else name or speaker
            self.starts.append(start + offset)
            self.ends.append(end)
            self.speakers.append(speaker)

    def cut(self, offsets: Sequence[int] | np.ndarray = ()) -> Located:
        """Cut at every turn, at the Doc's sentence boundaries, and at these character offsets."""
        # Turn 0 stands for whatever precedes the first speech.
        turn = np.searchsorted(np.array(self.starts, np.int64), self._token_ends)
        spoken = (self._visible & (self._token_starts < np.array([0, *self.ends])[turn])).nonzero()[0]
        piece = turn[spoken]
        if self.has_sentences or len(offsets):
            cuts = np.sort(np.concatenate([self._sentence_starts, np.asarray(offsets, np.int64)]))
            piece += cuts.searchsorted(self._token_starts[spoken], side="right")
        edges = np.ones(len(spoken) + 1, bool)
        edges[1:-1] = piece[1:] != piece[:-1]
        first, last = spoken[edges[:-1]], spoken[edges[1:]]
        chars = np.array([self._token_starts[first], self._token_ends[last]])
        text, speakers, starts = self.text, self.speakers, self.starts
        utterances = [
            Utterance(speakers[number], text[start:end], turn=number, offset=start - starts[number])
            for start, end, number in zip(*chars.tolist(), (turn[first] - 1).tolist())
        ]
        return Located(utterances, chars, np.array([first, last + 1]))

    def record_turns(self, pieces: Located) -> None:
        """Keep the turns and their speakers in a SpanGroup, unless they came from one."""
        if TURNS_KEY not in self.doc.spans:
            turns = np.array([-1, *(piece.turn for piece in pieces.utterances), -1])
            edges = (turns[1:] != turns[:-1]).nonzero()[0]
            bounds = pieces.tokens[0, edges[:-1]].tolist(), pieces.tokens[1, edges[1:] - 1].tolist()
            speakers = (self.speakers[turn] or "" for turn in turns[1:][edges[:-1]].tolist())
            set_group(self.doc, TURNS_KEY, list(map(partial(Span, self.doc), *bounds, speakers)))

    def mark_utterances(self, chars: np.ndarray) -> np.ndarray:
        """The tokens [2, utterances] at these characters. If the Doc has no sentences, each utterance becomes one.

        A sentence has the name before its utterance, and the line end after it.
        """
        doc = self.doc
        firsts = self._token_ends.searchsorted(chars[0], side="right")
        if (inside := self._token_starts[firsts] < chars[0]).any():
            split_tokens(doc, firsts[inside], chars[0, inside])
            changed = Turns(doc)
            changed._may_set_sentences = self._may_set_sentences
            return changed.mark_utterances(chars)
        ends = self._token_starts.searchsorted(chars[1])
        if self._may_set_sentences:
            visible = self._visible.nonzero()[0]
            start_sentences(doc, visible[visible.searchsorted(ends[:-1])])
        return np.array([firsts, ends])


def split_tokens(doc: Doc, tokens: np.ndarray, offsets: np.ndarray) -> None:
    """Split each token at its character offset: one token may hold a whole turn of a language without spaces."""
    with doc.retokenize() as retokenizer:
        for number, own in groupby(zip(tokens.tolist(), offsets.tolist()), itemgetter(0)):
            token = doc[number]
            edges = [0, *(offset - token.idx for _, offset in own), len(token)]
            parts = [token.text[start:end] for start, end in pairwise(edges)]
            head = (token, 0) if token.head == token else token.head
            retokenizer.split(token, parts, [head] * len(parts))


def start_sentences(doc: Doc, tokens: np.ndarray | list[int]) -> None:
    """Sentences start at the first token and at these. The rest are marked too, or later components cut there."""
    flags: Any = np.full(len(doc), -1, np.int64)
    flags[:1] = flags[tokens] = 1
    doc.from_array([SENT_START], flags.view(np.uint64))


def tokenize(nlp: Language, text: str) -> Doc:
    runs = _LONG_RUN.finditer(text) if isinstance(nlp.tokenizer, Tokenizer) else ()
    edges = [edge for run in runs for edge in range(run.start() + _RUN_PART, run.end(), _RUN_PART)]
    if not edges or len(text) > nlp.max_length:
        return nlp.make_doc(text)
    tokens = [
        token for start, end in pairwise([0, *edges, len(text)]) for token in nlp.make_doc(text[start:end])
    ]
    return Doc(nlp.vocab, [token.text for token in tokens], [bool(token.whitespace_) for token in tokens])


def make_dialogue(nlp: Language, turns: Iterable[tuple[object, str]]) -> Doc:
    """A Doc, ready for `nlp()` or `nlp.pipe`, of `(speaker, text)` pairs. A speaker may be None."""
    texts, chars, speakers, start = [], [], [], 0
    for number, turn in enumerate(turns, 1):
        if not isinstance(turn, tuple | list) or len(turn) != 2 or not isinstance(turn[1], str):
            raise TypeError(f"Turn {number}: expected a (speaker, text) pair, got {turn!r:.80}")
        speaker, text = turn
        texts.append(text)
        if spoken := text.strip():
            chars.append((first := start + len(text) - len(text.lstrip()), first + len(spoken)))
            speakers.append("" if speaker is None else str(speaker))
        start += len(text) + 1
    doc = tokenize(nlp, "\n".join(texts))
    set_group(doc, TURNS_KEY, spans_at(doc, chars, speakers))
    return doc
