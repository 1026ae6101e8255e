"""The hierarchical seq2seq with utterance position encodings, and its optional heads."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from .batch import PAST_SPEAKER_FEATURES, SPEAKER_FEATURES, Batch, Memory
from .decoder import Decoder
from .encoder import encode_turns, encode_utterances
from .gru import GRU, drop, every_state, final_state
from .heads import LINK_REACH, BoundaryHead, CueHead, LinkHead
from .packing import Packing, ranges
from .positions import position_encodings

_BOUNDARY_WEIGHT, _LINK_WEIGHT, _CUE_WEIGHT = 0.7, 0.6, 2.0


@dataclass(frozen=True)
class Hyperparameters:
    embed_width: int
    word_width: int
    utterance_width: int
    decoder_width: int
    position: str
    position_width: int
    dropout: float
    speakers: bool
    shortcut: bool
    relu: bool
    previous_label: str
    forward_only: bool
    bfloat16: bool
    boundaries: bool = False
    links: bool = False
    cues: bool = False


class Output(NamedTuple):
    """The logits are None where the network lacks that head."""

    starts: (
        np.ndarray | None
    )  # [words]: whether each starts an utterance; None if the pieces are the utterances
    pieces: np.ndarray  # [utterances]: the piece that each lies in
    lengths: np.ndarray  # [dialogues]: utterances in each
    labels: Tensor  # [utterances, labels]
    boundaries: Tensor | None  # [words]
    links: Tensor | None  # [utterances, 1 + LINK_REACH]
    features: Tensor  # [utterances, width], which the cue head reads
    memory: Memory | None


class Seq2Seq(nn.Module):
    def __init__(
        self, settings: Hyperparameters, labels: int, embedding: nn.Module | None, input_width: int
    ) -> None:
        super().__init__()
        self.settings, self.embedding = settings, embedding
        self.encode_position = position_encodings.get(settings.position)
        directions = 1 if settings.forward_only else 2
        known = PAST_SPEAKER_FEATURES if settings.forward_only else SPEAKER_FEATURES
        self.speaker_features = known if settings.speakers else 0
        vector_width = 2 * settings.word_width + self.speaker_features
        encoder_width = directions * settings.utterance_width
        position_width = self.encode_position(torch.ones(1), torch.ones(1), settings.position_width).shape[1]
        bfloat16 = settings.bfloat16
        self.word_gru = GRU(input_width, settings.word_width, directions=2, bfloat16=bfloat16)
        self.utterance_gru = GRU(
            vector_width, settings.utterance_width, directions=directions, bfloat16=bfloat16
        )
        self.bridge = None if settings.forward_only else nn.Linear(encoder_width, settings.decoder_width)
        feature_width = encoder_width + position_width + (vector_width if settings.shortcut else 0)
        self.output = nn.Linear(feature_width, labels, bias=False)
        self.decoder = Decoder(
            labels, settings.embed_width, settings.decoder_width, relu=settings.relu, bfloat16=bfloat16
        )
        self.boundary_head = BoundaryHead(settings.word_width) if settings.boundaries else None
        self.link_head = LinkHead(feature_width + labels) if settings.links else None
        self.cue_head = CueHead(feature_width) if settings.cues else None

    def _drop(self, tensor: Tensor) -> Tensor:
        return drop(tensor, self.settings.dropout) if self.training else tensor

    def _read_words(self, batch: Batch) -> tuple[Tensor, np.ndarray | None, Tensor | None]:
        vectors = batch.words.table if self.embedding is None else self.embedding(batch.words.table)
        table = self.word_gru.project(self._drop(vectors))
        if self.boundary_head is None:
            return encode_utterances(self.word_gru, table, batch.words), None, None
        return encode_turns(self.word_gru, self.boundary_head, table, batch)

    def cut(self, batch: Batch) -> np.ndarray | None:
        """Whether an utterance starts at each word."""
        return self._read_words(batch)[1]

    def blank_memory(self, dialogues: int = 1) -> Memory:
        zeros = self.output.weight.new_zeros
        label = torch.full((dialogues,), self.decoder.start_label, device=self.output.weight.device)
        widths = self.settings.utterance_width, self.settings.decoder_width
        return Memory(zeros(dialogues, widths[0]), zeros(dialogues, widths[1]), label)

    def forward(self, batch: Batch) -> Output:
        utterances, starts, boundaries = self._read_words(batch)
        utterances, device, memory = self._drop(utterances), utterances.device, batch.memory
        pieces, lengths, speaker_features = _after_cutting(batch, starts, len(utterances))
        if self.speaker_features:
            known = torch.as_tensor(speaker_features[:, : self.speaker_features], device=device)
            utterances = torch.cat([utterances, known], 1)
        packing = Packing(lengths)
        table = self.utterance_gru.project(utterances)
        states = self.utterance_gru.scan(
            table, None, packing, memory.encoder[None] if memory else None
        )  # eq. 2
        numbers = ranges(lengths, lengths)
        parts = [self._drop(every_state(states, packing))]
        if self.settings.position != "none":
            totals = np.where(batch.totals, batch.totals, lengths)
            places = np.array(
                [numbers + batch.before.repeat(lengths) + 1, totals.repeat(lengths)], np.float32
            )
            positions, sizes = torch.as_tensor(places, device=device).unbind()
            parts.append(self.encode_position(positions, sizes, self.settings.position_width))
        features = torch.cat([*parts, utterances] if self.settings.shortcut else parts, 1)  # eq. 7
        labels, decoder_states = self._label(batch, self.output(features), states, packing, lengths)
        links = keys = None
        if self.link_head is not None:
            earlier = len(batch.speakers) - len(batch.uncut)
            speakers = np.concatenate([batch.speakers[:earlier], batch.speakers[earlier + pieces]])
            inputs = torch.cat([features, labels.detach().softmax(1)], 1)
            links, keys = self.link_head(inputs, speakers, numbers + earlier, memory.keys if memory else None)
        if memory:
            last_keys = None if keys is None else keys[-LINK_REACH:].contiguous()
            memory = Memory(states[:, -1], decoder_states[:, -1], labels[-1:].argmax(1), last_keys)
        return Output(starts, pieces, lengths, labels, boundaries, links, features, memory)

    def _label(
        self, batch: Batch, evidence: Tensor, states: Tensor, packing: Packing, lengths: np.ndarray
    ) -> tuple[Tensor, Tensor]:
        """The logits and, in tagging, the decoder's states."""
        memory = batch.memory or self.blank_memory(len(lengths))
        start = memory.decoder if self.bridge is None else self.bridge(final_state(states, packing))  # eq. 4
        if batch.targets is None:
            return self.decoder.greedy(evidence, start, memory.label, packing)
        targets = batch.targets.labels
        labels, given = targets.argmax(1), targets.any(1) & (self.settings.previous_label == "gold")
        if not given.all():
            with torch.no_grad():
                own = self.decoder.greedy(evidence, start, memory.label, packing)[0].argmax(1).cpu().numpy()
            labels = np.where(given, labels, own)
        previous = np.roll(labels, 1)
        previous[lengths.cumsum() - lengths] = self.decoder.start_label  # eq. 3
        return self.decoder(evidence, start, previous, packing, self.settings.dropout), start

    def loss(self, batch: Batch) -> Tensor:
        output, targets = self(batch), batch.targets
        assert targets
        loss = self.decoder.loss(output.labels, targets.labels)
        if self.boundary_head is not None:
            loss = loss + _BOUNDARY_WEIGHT * self.boundary_head.loss(output.boundaries, *batch.turns()[1:])
        if self.link_head is not None:
            loss = loss + _LINK_WEIGHT * self.link_head.loss(output.links, targets.links)
        if self.cue_head is not None:
            loss = loss + _CUE_WEIGHT * self.cue_head.loss(self.cue_head(output.features), targets.cues)
        return loss


def _after_cutting(batch: Batch, starts: np.ndarray | None, count: int) -> tuple[np.ndarray, ...]:
    """Each utterance's piece, the dialogues' lengths in utterances, and the utterances' speaker features."""
    pieces = np.arange(len(batch.uncut))
    if starts is None or count == len(pieces):
        return pieces, batch.lengths, batch.speaker_features
    pieces = pieces.repeat(batch.words.lengths[batch.words.texts])[starts]
    lengths = np.diff(pieces.searchsorted(batch.lengths.cumsum()), prepend=0)
    features = batch.speaker_features[pieces]
    inside = ((pieces[1:] == pieces[:-1]) & features[1:].any(1)).nonzero()[0]
    features[inside + 1, :PAST_SPEAKER_FEATURES] = 0, 1, 0
    features[inside, PAST_SPEAKER_FEATURES:] = 0, 1
    return pieces, lengths, features
