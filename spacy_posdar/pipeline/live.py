"""Tag a conversation as it happens."""

from collections import deque
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Self

import numpy as np
import safetensors.torch
import spacy
import srsly
import torch
from spacy.tokens import Doc, Span

from .. import catalogue
from ..doc.acts import acts_of, link_between_docs
from ..doc.turns import Turns, make_dialogue
from ..models.excerpt import Excerpt, Past
from ..models.wrapper import Found
from ..nn.batch import Memory
from ..nn.heads import LINK_REACH
from ..records import Utterance
from .tagger import tagger_of

# 2 added what links need.
_STATE_VERSION = 2
# A Vocab never forgets a word, so the tokenizer is replaced once it has met this many strings.
_MOST_STRINGS = 30_000
_opening = Lock()


class _Shared:
    """What all conversations with one model have in common."""

    def __init__(self, model: str) -> None:
        self._nlp, self._lock = catalogue.load(model), Lock()
        self.name, self.tagger = model, tagger_of(self._nlp)
        if (
            not self.tagger.network.settings.forward_only
            or not self.tagger.model.attrs["description"]["lexicon"]
        ):
            raise ValueError(
                f"{model}: expected a model trained with forward_only = true and no transformer or tok2vec"
            )
        self.fingerprint = self.tagger.fingerprint()

    def make_doc(self, speaker: object, text: str) -> Doc:
        with self._lock:
            nlp = self._nlp
            if len(nlp.vocab.strings) > _MOST_STRINGS:
                self._nlp = spacy.blank(
                    str(nlp.lang), config={"nlp": {"tokenizer": nlp.config["nlp"]["tokenizer"]}}
                )
            return make_dialogue(self._nlp, [(speaker, text)])


_shared = cache(_Shared)


class LiveTagger:
    """One conversation. Any number of them, in any threads, share one copy of the weights.

    `model` is a ready forward-only model, or the folder or package of one's own. `segment` is
    "auto" to find the utterances in what was said, or "lines" to take it whole.
    """

    def __init__(self, model: str | Path = catalogue.DEFAULT_LIVE, *, segment: str = "auto") -> None:
        if segment not in ("auto", "lines"):
            raise ValueError(f"segment: got {segment!r}, expected 'auto' or 'lines'")
        with _opening:
            self._shared = _shared(str(model))
        self._tagger, self._segment = self._shared.tagger, segment
        self._past = Past(self._tagger.network.blank_memory())
        self._utterances = 0
        self._recent: deque[Span | None] = deque(maxlen=LINK_REACH)
        self._lock = Lock()

    def push(self, speaker: object, text: str) -> tuple[Span, ...]:
        """The acts of what was just said, which joins the conversation."""
        with self._lock:
            acts, excerpt, found = self._spans(speaker, text, both_ways=True)
            self._remember(excerpt, found)
            self._recent += acts
        return acts

    def peek(self, speaker: object, text: str) -> tuple[Span, ...]:
        """What `push` would return, for words that are still being spoken. The conversation stays as it is."""
        with self._lock:
            return self._spans(speaker, text, both_ways=False)[0]

    def push_turn(self, turn: Utterance) -> list[Utterance]:
        """`push` with records. Their `responds_to` counts acts from the conversation's first."""
        with self._lock:
            excerpt, found = self._tag(turn.speaker, turn.text)
            self._remember(excerpt, found)
            self._recent += [None] * len(found.pieces)
        return self._tagger.acts([turn], excerpt, found)

    def interrupts(self, speaker: object, text: str) -> bool:
        """Whether this partial speech wants the floor. It is not remembered."""
        return self._cue("interrupts", speaker, text) == "stop"

    def confirms(self, speaker: object, text: str) -> bool | None:
        """True, False or None: yes, no or neither, in reply to what was pushed last. It is not remembered."""
        return {"yes": True, "no": False}.get(self._cue("confirms", speaker, text))

    def _cue(self, cue: str, speaker: object, text: str) -> str:
        if (head := self._tagger.network.cue_head) is None:
            raise ValueError(
                f"{self._shared.name} cannot answer `{cue}`: expected a model trained with cues = true"
            )
        with self._lock:
            features = self._tag(speaker, text)[1].features
        if features is None:
            return ""
        with torch.inference_mode():
            return head.decode(head(features[-1:]))[cue][0]

    def _tag(self, speaker: object, text: str) -> tuple[Excerpt, Found]:
        name = None if speaker is None else str(speaker) or None
        (excerpt,) = self._tagger.excerpts([[Utterance(name, text)]], self._segment)
        excerpt.before, excerpt.past = self._utterances, self._past
        return excerpt, self._tagger.model.predict([excerpt])[0]

    def _spans(
        self, speaker: object, text: str, *, both_ways: bool
    ) -> tuple[tuple[Span, ...], Excerpt, Found]:
        doc = self._shared.make_doc(speaker, text)
        excerpt, found = self._tag(speaker, text)
        offsets = np.array([piece.offset for piece in excerpt.utterances], int)
        self._tagger.annotate(Turns(doc), found.chars + offsets[found.pieces], found)
        acts = acts_of(doc, self._tagger.spans_key)
        for number, back in enumerate(() if found.links is None else found.links.tolist()):
            if number < back <= number + len(self._recent) and (target := self._recent[number - back]):
                link_between_docs(acts[number], target, both_ways=both_ways)
        return acts, excerpt, found

    def _remember(self, excerpt: Excerpt, found: Found) -> None:
        if found.memory is None:
            return
        speaker, turns = excerpt.utterances[0].speaker, self._past.turn_speakers
        speakers = [*self._past.link_speakers, *excerpt.speaker_keys()[:1] * len(found.pieces)]
        kept = [] if found.memory.keys is None else speakers[-LINK_REACH:]
        self._past = Past(found.memory, turns if speaker == turns[1] else (turns[1], speaker), kept)
        self._utterances += len(found.pieces)

    def to_bytes(self) -> bytes:
        """The conversation's state: a few kilobytes, with the last speakers' names and none of the words."""
        with self._lock:
            past, utterances = self._past, self._utterances
        tensors = {name: tensor for name, tensor in past.memory._asdict().items() if tensor is not None}
        return srsly.msgpack_dumps(
            {
                "version": _STATE_VERSION,
                "model": self._shared.fingerprint,
                "memory": safetensors.torch.save(tensors),
                "speakers": past.turn_speakers,
                "link_speakers": past.link_speakers,
                "utterances": utterances,
            }
        )

    def from_bytes(self, data: bytes) -> Self:
        """Go on from a saved state."""
        try:
            state = srsly.msgpack_loads(data)
            version, model = state["version"], state["model"]
        except (ValueError, TypeError, KeyError) as error:
            raise ValueError("Expected the bytes of LiveTagger.to_bytes(), got something else") from error
        if version > _STATE_VERSION:
            raise ValueError(f"The state has format version {version}, expected at most {_STATE_VERSION}")
        if model != self._shared.fingerprint:
            live = " or ".join(name for name, info in catalogue.models().items() if info.forward_only)
            raise ValueError(
                f"The state was saved with other weights than those of {self._shared.name}. Open it with the model "
                f"that saved it ({live}, or your own), or push the conversation's last turns again."
            )
        device = self._tagger.model.attrs["device"]
        memory = Memory(
            **{name: tensor.to(device) for name, tensor in safetensors.torch.load(state["memory"]).items()}
        )
        with self._lock:
            self._past = Past(memory, state["speakers"], state.get("link_speakers", ()))
            self._utterances = state["utterances"]
            self._recent.clear()
        return self
