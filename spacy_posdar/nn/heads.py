"""The heads beside the label decoder: boundaries on words, and links and cues on utterances."""

import numpy as np
import torch
from torch import Tensor, nn

from .batch import UNKNOWN
from .gru import take
from .products import linear

# A link reaches this many utterances back, which covers 99.7% of those in the training data.
LINK_REACH = 12
# What a voice agent asks about a turn, and the answers. A turn's last utterance carries them.
CUES = {"interrupts": ("go", "stop"), "confirms": ("neither", "no", "yes")}
_MOST_CHANGES, _MOST_OWN = 5, 2


def _cross_entropy(logits: Tensor, targets: np.ndarray) -> Tensor:
    """The sum over the known targets."""
    on_device = torch.as_tensor(targets, device=logits.device)
    return nn.functional.cross_entropy(logits, on_device, ignore_index=UNKNOWN, reduction="sum")


class BoundaryHead(nn.Module):
    """Does an utterance start at this word? It weighs what led up to the word against what follows."""

    def __init__(self, word_width: int, width: int = 64) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(2 * word_width, width), nn.Linear(width, 1)

    def forward(self, states: Tensor) -> Tensor:
        """The logits [words] for the word layer's states [words, 2 * word width]."""
        ahead, behind = states.chunk(2, 1)
        gaps = torch.cat([ahead[:-1], behind[1:]], 1)
        hidden = linear(gaps, self.hidden.weight, self.hidden.bias, bfloat16=False).relu_()
        return nn.functional.pad(self.output(hidden)[:, 0], (1, 0))

    @staticmethod
    def loss(logits: Tensor, starts: np.ndarray, turn_lengths: np.ndarray) -> Tensor:
        """For each utterance, on average. A turn's first word needs no decision."""
        weights = np.full(len(starts), 1 / starts.sum(), np.float32)
        weights[turn_lengths.cumsum() - turn_lengths] = 0
        targets, weight = torch.as_tensor(np.stack([starts, weights]), device=logits.device).unbind()
        return nn.functional.binary_cross_entropy_with_logits(logits, targets, weight, reduction="sum")

    @staticmethod
    def decode(logits: Tensor) -> np.ndarray:
        return logits.cpu().numpy() > 0


class LinkHead(nn.Module):
    """Which of the last utterances, by another speaker, does this one respond to? Choice 0 is none."""

    def __init__(self, input_width: int, width: int = 48) -> None:
        super().__init__()
        self.project = nn.Linear(input_width, 2 * width + 1)
        self.distances = nn.Parameter(torch.zeros(LINK_REACH, width))
        self.between = nn.Parameter(torch.zeros((_MOST_CHANGES + 1) * (_MOST_OWN + 1), width))
        self.output = nn.Parameter(torch.empty(width).uniform_(-0.3, 0.3))

    def forward(
        self, inputs: Tensor, speakers: np.ndarray, positions: np.ndarray, earlier_keys: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """The logits [utterances, 1 + LINK_REACH], and the keys, earlier ones included.

        `speakers` covers the earlier keys too; `positions` counts the utterances within reach before each.
        """
        width = len(self.output)
        projected = linear(inputs, self.project.weight, self.project.bias, bfloat16=False)
        none, queries, keys = projected.split_with_sizes([1, width, width], 1)
        if earlier_keys is not None:
            keys = torch.cat([earlier_keys, keys])
        own = np.arange(len(keys) - len(inputs), len(keys))[:, None]
        back = np.arange(1, LINK_REACH + 1)
        candidates = np.maximum(own - back, 0)
        theirs = speakers[candidates]
        same = theirs == speakers[own]
        changes = (theirs != speakers[np.maximum(own - back + 1, 0)]).cumsum(1)
        between = np.minimum(changes, _MOST_CHANGES) * (_MOST_OWN + 1) + np.minimum(same.cumsum(1), _MOST_OWN)
        rows, columns = (~same & (back <= positions[:, None])).nonzero()
        relations = (self.between[:, None] + self.distances).view(-1, width)
        pairs = take(relations, between[rows, columns] * LINK_REACH + columns)
        scores = (
            pairs.add_(take(keys, candidates[rows, columns])).add_(take(queries, rows)).relu_() @ self.output
        )
        logits = nn.functional.pad(none, (0, LINK_REACH), value=-torch.inf)
        places = torch.as_tensor(rows * (1 + LINK_REACH) + 1 + columns, device=scores.device)
        return logits.put(places, scores), keys

    @staticmethod
    def loss(logits: Tensor, distances: np.ndarray) -> Tensor:
        """The mean. A link that the head cannot make, such as one out of reach, adds nothing."""
        possible = logits.detach().isfinite().cpu().numpy()
        known = (distances <= LINK_REACH) & possible[np.arange(len(distances)), distances.clip(0, LINK_REACH)]
        return _cross_entropy(logits, np.where(known, distances, UNKNOWN)) / len(distances)

    @staticmethod
    def decode(logits: Tensor) -> np.ndarray:
        """[utterances]: how far back each responds, or 0."""
        return logits.argmax(1).cpu().numpy()


class CueHead(nn.Module):
    """Answers each of `CUES` about the turn so far."""

    def __init__(self, input_width: int, width: int = 96) -> None:
        super().__init__()
        self.sizes = [len(values) for values in CUES.values()]
        self.hidden, self.output = nn.Linear(input_width, width), nn.Linear(width, sum(self.sizes))

    def forward(self, inputs: Tensor) -> Tensor:
        return self.output(self.hidden(inputs).relu_())

    def loss(self, logits: Tensor, targets: np.ndarray) -> Tensor:
        losses = [_cross_entropy(own, gold) for own, gold in zip(logits.split(self.sizes, 1), targets.T)]
        return torch.stack(losses).sum() / len(targets)

    def decode(self, logits: Tensor) -> dict[str, list[str]]:
        """Each cue's value for each utterance."""
        best = (own.argmax(1).cpu().tolist() for own in logits.split(self.sizes, 1))
        return {cue: [values[number] for number in own] for (cue, values), own in zip(CUES.items(), best)}
