"""The models' input, and how it becomes a network's batch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..nn.batch import SPEAKER_FEATURES, UNKNOWN, Batch, Memory, Targets, Words
from ..nn.heads import CUES
from ..records import Utterance


class Past(NamedTuple):
    """What a forward-only model knows of a live conversation."""

    memory: Memory
    turn_speakers: Sequence[str | None] = (None, None)  # of the last two turns
    link_speakers: Sequence[str | int] = ()  # of the utterances in `memory.keys`: see `Excerpt.speaker_keys`


@dataclass(slots=True)
class Excerpt:
    """A dialogue or a stretch of one. Utterances in a row with one speaker and one `turn` are read as a turn."""

    utterances: list[Utterance]
    # Whether each may still be cut into several.
    uncut: bool = False
    # It keeps its place: the utterances before it, and those in its whole dialogue.
    before: int = 0
    total: int = 0
    # In training: [utterances, labels], with a row of zeros where nothing is known; and whether links are known.
    targets: np.ndarray | None = None
    linked: bool = False
    # The Doc, and the utterances' first and end tokens [2, utterances], for a layer that listens upstream.
    source: tuple[Doc, np.ndarray] | None = None
    past: Past | None = None

    def part(self, start: int, end: int) -> "Excerpt":
        """These utterances, posing as a whole dialogue. A link to an earlier one is dropped."""
        utterances = [
            act
            if (target := act.responds_to) is None
            else replace(act, responds_to=target - start if target >= start else None)
            for act in self.utterances[start:end]
        ]
        targets = None if self.targets is None else self.targets[start:end]
        return Excerpt(utterances, targets=targets, linked=self.linked)

    def opens_turn(self) -> list[bool]:
        turns = [(utterance.turn, utterance.speaker) for utterance in self.utterances]
        return [turn != previous for turn, previous in zip(turns, [None, *turns])]

    def speaker_keys(self) -> list[str | int]:
        """The speakers' names. Where there is none, the number of the turn's first utterance stands in."""
        keys: list[str | int] = []
        for number, (utterance, opens) in enumerate(zip(self.utterances, self.opens_turn()), self.before):
            keys.append((number if opens else keys[-1]) if utterance.speaker is None else utterance.speaker)
        return keys


def _speaker_features(excerpt: Excerpt) -> list[bool]:
    """A feature is 0 where it cannot be told, so a dialogue without speakers has only zeros."""
    values: list[bool] = []
    speakers = [utterance.speaker for utterance in excerpt.utterances]
    before_previous, previous = excerpt.past.turn_speakers if excerpt.past else (None, None)
    for speaker, following in zip(speakers, [*speakers[1:], None]):
        opens = speaker != previous
        if speaker is None:
            values += (False,) * SPEAKER_FEATURES
        else:
            closes = following is not None and following != speaker
            values += opens, not opens, opens and speaker == before_previous, closes, following == speaker
        if opens:
            previous, before_previous = speaker, previous
    return values


def _targets(excerpts: Sequence[Excerpt]) -> Targets:
    links, cues = [], []
    for excerpt in excerpts:
        for number, act in enumerate(excerpt.utterances):
            distance = 0 if act.responds_to is None else number - act.responds_to
            links.append(distance if excerpt.linked and distance >= 0 else UNKNOWN)
            cues += [
                values.index(act.fields[cue]) if cue in act.fields else UNKNOWN
                for cue, values in CUES.items()
            ]
    labels = np.concatenate([excerpt.targets for excerpt in excerpts])
    return Targets(labels, np.array(links), np.array(cues).reshape(-1, len(CUES)))


def make_batch(excerpts: Sequence[Excerpt], words: Words, *, is_train: bool) -> Batch:
    """A live conversation is alone in its batch."""
    past = excerpts[0].past
    lengths, before, totals, uncut = np.array(
        [(len(excerpt.utterances), excerpt.before, excerpt.total, excerpt.uncut) for excerpt in excerpts]
    ).T
    features, opens_turn, keys = [], [], list(past.link_speakers if past else ())
    for excerpt in excerpts:
        features += _speaker_features(excerpt)
        opens_turn += excerpt.opens_turn()
        keys += excerpt.speaker_keys()
    numbers = {key: number for number, key in enumerate(keys)}
    return Batch(
        words,
        lengths,
        before,
        totals,
        np.frombuffer(bytes(features), np.uint8).reshape(-1, SPEAKER_FEATURES).astype(np.float32),
        np.array([numbers[key] for key in keys]),
        np.array(opens_turn),
        uncut.repeat(lengths) > 0,
        _targets(excerpts) if is_train else None,
        past.memory if past else None,
    )
