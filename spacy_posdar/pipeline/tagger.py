"""The `dialogue_act_tagger` component."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Model

from ..catalogue import DEFAULT, FACTORY, models
from ..doc.acts import set_acts
from ..doc.gold import attrs_of
from ..doc.groups import ACTS_KEY
from ..doc.turns import Located, Turns, make_dialogue
from ..models import storage, wrapper
from ..models.architectures import build_boundaries_v1, build_seq2seq_v1
from ..models.excerpt import Excerpt
from ..records import Dialogue, Utterance
from .base import NetworkPipe
from .segmenter import Cutter, UtteranceSegmenter, cut_at_punctuation, cut_turns
from .sentences import set_on_purpose

SEGMENT_MODES = ("auto", "lines", "sentences")
_SEGMENTER_FOLDER = "segmenter/"


class Prediction(NamedTuple):
    turns: Turns
    pieces: Located  # what the model was given
    found: wrapper.Found


@Language.factory(
    FACTORY,
    assigns=["doc.spans", "token.is_sent_start", "doc._.dialogue_acts", "span._.dialogue_act"],
    default_config={
        "model": {"@architectures": "spacy_posdar.Seq2Seq.v1"},
        "pretrained": DEFAULT,
        "segment": "auto",
        "spans_key": ACTS_KEY,
        "augmenter": None,
        "scorer": {"@scorers": "spacy_posdar.dialogue_act_scorer.v1"},
    },
    default_score_weights={
        "dialogue_act_acc": 1.0,
        "dialogue_act_macro_f": 0.0,
        "dialogue_act_per_type": None,
    },
)
def make_tagger(
    nlp: Language,
    name: str,
    model: Model,
    pretrained: str,
    segment: str,
    spans_key: str,
    augmenter: Callable | None,
    scorer: Callable | None,
) -> "DialogueActTagger":
    if segment not in SEGMENT_MODES:
        raise ValueError(f"segment: got {segment!r}, expected one of {SEGMENT_MODES}")
    tagger = DialogueActTagger(nlp, model, name, pretrained=pretrained, augmenter=augmenter, scorer=scorer)
    tagger.segment, tagger.spans_key = segment, spans_key
    return tagger


class DialogueActTagger(NetworkPipe):
    """Finds a dialogue's utterances, labels each with what it does, and links it to what it responds to."""

    part, default_model = "tagger", build_seq2seq_v1
    segment = "auto"
    _segmenter: UtteranceSegmenter | None = None
    # Two taggers of a pipeline from before `spans_key` go on overwriting each other.
    _may_overwrite = False

    @property
    def labels(self) -> tuple[str, ...]:
        """The acts that it can give."""
        if self.model.shims or self.has_own_architecture:
            return tuple(self.cfg.get("labels", ()))
        # spaCy asks even while it opens a saved pipeline, which needs no ready model.
        info = models().get(self.pretrained)
        return () if info is None or info.install else info.labels

    @property
    def label_data(self) -> list[str]:
        """The labels, for `spacy init labels`."""
        return list(self.labels)

    @property
    def network(self) -> Any:
        """The torch module. Its `settings` say which heads it has."""
        self.require_weights()
        return wrapper.network(self.model)

    @property
    def segmenter(self) -> UtteranceSegmenter | None:
        """What `segment="auto"` uses in English, for a model that cannot find its own utterances."""
        if self._segmenter is None and self.vocab.lang in ("en", "") and not self.network.settings.boundaries:
            self._segmenter = self._empty_segmenter()
        return self._segmenter

    def _empty_segmenter(self) -> UtteranceSegmenter:
        model = build_boundaries_v1()
        model.attrs["device"] = self.model.attrs["device"]
        return UtteranceSegmenter(
            self.nlp, model, self.name, pretrained=self.pretrained, augmenter=None, scorer=None
        )

    def _cutter(self, segment: str) -> Cutter | None:
        if segment != "auto" or self.network.settings.boundaries:
            return None
        return self.segmenter.find_cuts if self.segmenter else partial(cut_at_punctuation, self.nlp)

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        """Each Doc's acts. The Docs stay as they are."""
        dialogues, pieces, excerpts = self._read(docs, self.segment)
        return list(map(Prediction, dialogues, pieces, self.model.predict(excerpts)))

    def _read(self, docs: Iterable[Doc], segment: str) -> tuple[list[Turns], list[Located], list[Excerpt]]:
        self.require_weights()
        dialogues = [
            Turns(doc, use_sentences=segment == "sentences" or set_on_purpose(doc, self.nlp)) for doc in docs
        ]
        cutter = self._cutter(segment)
        pieces = cut_turns(dialogues, cutter) if cutter else [turns.cut() for turns in dialogues]
        excerpts = [
            Excerpt(
                own.utterances, segment == "auto" and not turns.has_sentences, source=(turns.doc, own.tokens)
            )
            for turns, own in zip(dialogues, pieces)
        ]
        return dialogues, pieces, excerpts

    def set_annotations(self, docs: Iterable[Doc], predictions: Iterable[Prediction]) -> None:
        """Put the acts in `doc.spans[spans_key]`."""
        for turns, pieces, found in predictions:
            earlier = attrs_of(turns.doc, self.spans_key).get("tagger", self.name)
            if earlier != self.name and not self._may_overwrite:
                raise ValueError(
                    f"{self.name} would overwrite the acts that {earlier} put in doc.spans[{self.spans_key!r}]. "
                    'Give one of them another key, as in config={"spans_key": "other_acts"}.'
                )
            turns.record_turns(pieces)
            self.annotate(turns, pieces.chars[0, found.pieces] + found.chars, found)

    def annotate(self, turns: Turns, chars: np.ndarray, found: wrapper.Found) -> None:
        """Put one Doc's acts at these characters [2, acts]."""
        labels, chars = self.cfg["labels"], chars.astype(np.int64)
        best = map(labels.__getitem__, found.scores.argmax(1).tolist())
        spans = list(map(partial(Span, turns.doc), *turns.mark_utterances(chars).tolist(), best))
        links = None if found.links is None else _targets(found.links, 0)
        set_acts(
            turns.doc,
            self.spans_key,
            spans,
            links,
            tagger=self.name,
            chars=chars,
            labels=labels,
            scores=found.scores,
        )

    def tag(self, dialogues: Sequence[Dialogue], segment: str | None = None) -> list[Dialogue]:
        """Dialogues of turns in, dialogues of acts out. Unless other components come first, no Doc is made."""
        segment, names = segment or self.segment, self.nlp.pipe_names
        if self.name in names[1:]:
            excerpts = self._after_others(dialogues, segment, names[names.index(self.name) :])
        else:
            excerpts = self.excerpts([dialogue.utterances for dialogue in dialogues], segment)
        return [
            replace(
                dialogue,
                utterances=self.acts(dialogue.utterances, excerpt, found),
                linked=found.links is not None,
            )
            for dialogue, excerpt, found in zip(dialogues, excerpts, self.model.predict(excerpts))
        ]

    def excerpts(self, dialogues: Sequence[Sequence[Utterance]], segment: str) -> list[Excerpt]:
        """The model's input for these dialogues' turns."""
        self.require_weights()
        pieces = [
            [piece for number, turn in enumerate(turns) for piece in _pieces(turn, number, 0)]
            for turns in dialogues
        ]
        if cutter := self._cutter(segment):
            cuts = iter(cutter([piece.text for own in pieces for piece in own]))
            pieces = [
                [part for piece in own for part in _pieces(piece, piece.turn, piece.offset or 0, next(cuts))]
                for own in pieces
            ]
        return [Excerpt(own, uncut=segment == "auto") for own in pieces]

    def acts(self, turns: Sequence[Utterance], excerpt: Excerpt, found: wrapper.Found) -> list[Utterance]:
        """What the model found in an excerpt of these turns, as records."""
        acts, labels = [], self.cfg["labels"]
        links = [None] * len(found.pieces) if found.links is None else _targets(found.links, excerpt.before)
        results = found.scores.argmax(1).tolist(), found.scores.max(1).tolist(), links
        for number, start, end, best, confidence, link in zip(
            found.pieces.tolist(), *found.chars.tolist(), *results
        ):
            piece: Any = excerpt.utterances[number]
            act = turns[piece.turn].piece(piece.offset + start, piece.offset + end, piece.turn)
            act.label, act.confidence, act.responds_to = labels[best], confidence, link
            acts.append(act)
        return acts

    def _after_others(self, dialogues: Sequence[Dialogue], segment: str, skipped: list[str]) -> list[Excerpt]:
        """They may set sentences, or be what the model listens to."""
        docs = [make_dialogue(self.nlp, dialogue) for dialogue in dialogues]
        for turns in map(Turns, docs if segment == "lines" else ()):
            turns.mark_utterances(turns.cut().chars)  # Components keep the sentences that they find.
        excerpts = self._read(self.nlp.pipe(docs, disable=skipped), segment)[2]
        for dialogue, excerpt in zip(dialogues, excerpts):
            # A Doc has no blank turns, and none that opens with white space.
            whole = [
                piece for number, turn in enumerate(dialogue.utterances) for piece in _pieces(turn, number, 0)
            ]
            for piece in excerpt.utterances:
                turn = whole[piece.turn or 0]
                piece.turn, piece.offset = turn.turn, (turn.offset or 0) + (piece.offset or 0)
        return excerpts

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """The scorer's figures for this tagger's acts."""
        return self.scorer(examples, spans_key=self.spans_key) if self.scorer else {}

    def _outputs(self, labels: list[str], examples: int) -> int:
        if not labels:
            raise ValueError(
                f"{self.name}: none of the {examples} training Docs has a label. Expected labelled spans in "
                f"doc.spans[{self.spans_key!r}], as `posdar convert` writes them."
            )
        return len(labels)

    def _to_files(self) -> storage.Files:
        files = super()._to_files()
        # A saved pipeline keeps its segmenter, so that a later release does not change its results.
        wanted = self.segment == "auto" or self.model.attrs.get("version") != 1
        if wanted and self.segmenter:
            files |= {_SEGMENTER_FOLDER + name: file for name, file in self.segmenter._to_files().items()}
        return files

    def _from_files(self, files: storage.Files) -> None:
        super()._from_files(files)
        self._may_overwrite = self.model.attrs["version"] == 1 and storage.LICENCE not in files
        self._segmenter = None
        if own := storage.below(files, _SEGMENTER_FOLDER):
            self._segmenter = self._empty_segmenter()
            self._segmenter._from_files(own)


def _pieces(turn: Utterance, number: int | None, base: int, cuts: Sequence[int] = ()) -> list[Utterance]:
    """The turn's text between these offsets, without white space around it."""
    pieces = []
    for start, end in pairwise([0, *cuts, len(turn.text)]):
        if text := turn.text[start:end].strip():
            pieces.append(
                Utterance(turn.speaker, text, turn=number, offset=base + turn.text.index(text[0], start))
            )
    return pieces


def _targets(distances: np.ndarray, before: int) -> list[int | None]:
    return [
        number - back if 0 < back <= number else None
        for number, back in enumerate(distances.tolist(), before)
    ]


def tagger_of(nlp: Language) -> DialogueActTagger:
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, DialogueActTagger):
            return pipe
    raise ValueError(f"Expected a pipeline with a {FACTORY}, got {nlp.pipe_names}")
