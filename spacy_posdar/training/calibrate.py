"""What is set on dev after training: the temperature, and the readiness to cut, to link and to hear a yes."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from ..models import wrapper
from ..models.excerpt import Past
from ..nn.heads import CUES
from ..pipeline.segmenter import UtteranceSegmenter
from ..pipeline.tagger import DialogueActTagger
from ..records import Dialogue, join_acts
from ..scoring import Match, match_acts, score_matches

_FALSE_YES_COST = 4
_CUT_SHIFTS, _NO_LINK_SHIFTS = (0, -0.25, 0.25, 0.5, 0.75, 1), (0, -0.25, -0.5, -0.75, -1, -1.25)


def calibrate(tagger: DialogueActTagger, gold: Sequence[Dialogue], segment: str) -> None:
    """Make a confidence of 0.9 mean right nine times in ten on these held-out dialogues. No label changes."""
    turns = [dialogue.as_turns() if segment == "auto" else dialogue for dialogue in gold]
    excerpts = tagger.excerpts([dialogue.utterances for dialogue in turns], segment)
    rows, right = [], []
    for dialogue, raw, excerpt, found in zip(gold, turns, excerpts, tagger.model.predict(excerpts)):
        acts = tagger.acts(raw.utterances, excerpt, found)
        scores = {id(act): row for act, row in zip(acts, found.scores)}
        for match in match_acts(dialogue.utterances, acts):
            if match.predicted and match.gold.label in tagger.labels:
                rows.append(scores[id(match.predicted)])
                right.append(match.predicted.label == match.gold.label)
    if not rows:
        return
    logits = np.log(np.array(rows, float) + 1e-30)

    def loss(temperature: float) -> float:
        return np.square(softmax(logits / temperature, 1).max(1) - right).mean()

    fitted = minimize_scalar(loss, bounds=(0.4, 4), method="bounded").x
    tagger.cfg["temperature"] = round(tagger.cfg.get("temperature", 1.0) * float(fitted), 3)


def calibrate_heads(tagger: DialogueActTagger, gold: Sequence[Dialogue]) -> None:
    """Shift the readiness to cut, then to link, to the best F1 on these held-out dialogues, and then `calibrate`."""
    network, turns = tagger.network, [dialogue.as_turns() for dialogue in gold]

    def matches() -> tuple[list[Match], int]:
        found = tagger.tag(turns, "auto")
        pairs = (match_acts(one.utterances, other.utterances) for one, other in zip(gold, found))
        return list(chain.from_iterable(pairs)), sum(len(dialogue.utterances) for dialogue in found)

    def exact_f1() -> float:  # DSER alone would reward cutting too often
        own, given = matches()
        return 2 * sum(match.exact for match in own) / (len(own) + given)

    # Every round reads the same words, and a transformer's are nearly all of the work.
    embed, vectors = network.embedding.forward, {}  # type: ignore[var-annotated]
    network.embedding.forward = lambda table: vectors[0] if vectors else vectors.setdefault(0, embed(table))
    try:
        _shift(network.boundary_head.output.bias, _CUT_SHIFTS, exact_f1)
        if network.link_head and any(act.responds_to is not None for each in gold for act in each.utterances):
            _shift(
                network.link_head.project.bias,
                _NO_LINK_SHIFTS,
                lambda: score_matches(matches()[0])["links"]["f"],
            )
        calibrate(tagger, gold, "auto")
    finally:
        del network.embedding.forward


def calibrate_segmenter(segmenter: UtteranceSegmenter, gold: Sequence[Dialogue]) -> None:
    """Shift the readiness to cut so that the utterances found exactly have the best F1 on these held-out dialogues."""
    turns = [join_acts(acts) for dialogue in gold for acts in dialogue.by_turn()]
    texts, wanted = [text for text, _ in turns], _utterances([starts[1:] for _, starts in turns])

    def exact_f1() -> float:
        found = _utterances(segmenter.find_cuts(texts))
        return 2 * len(found & wanted) / (len(found) + len(wanted))

    _shift(wrapper.network(segmenter.model).output.bias, _CUT_SHIFTS, exact_f1)


def _shift(bias: torch.Tensor, shifts: Sequence[float], score: Callable[[], float]) -> None:
    """Add to the first bias the shift that scores best."""
    trained = float(bias.data[0])

    def shifted(shift: float) -> float:
        bias.data[0] = trained + shift
        return score()

    bias.data[0] = trained + max(shifts, key=shifted)


def calibrate_cues(tagger: Any, gold: Sequence[Dialogue]) -> None:
    """Lower the readiness to hear a yes until errors cost least on these held-out cases. A false yes costs most."""
    cases = [case for case in gold if "confirms" in case.utterances[-1].fields]
    values, head, rows = CUES["confirms"], tagger.network.cue_head, []
    for case in cases:
        (excerpt,) = tagger.excerpts([case.as_turns().utterances], "auto")
        excerpt.past = Past(tagger.network.blank_memory())
        with torch.inference_mode():
            rows.append(head(tagger.model.predict([excerpt])[0].features[-1])[-len(values) :].tolist())
    right = np.array([values.index(case.utterances[-1].fields["confirms"]) for case in cases])
    is_yes = np.array(values) == "yes"

    def cost(shift: float) -> float:
        given = (rows - shift * is_yes).argmax(1)
        return float(((given != right) * np.where(is_yes[given], _FALSE_YES_COST, 1)).sum())

    if cases:
        head.output.bias.data[values.index("yes") - len(values)] -= min(
            np.arange(0, 4, 0.25).tolist(), key=cost
        )


def _utterances(cuts: list[list[int]]) -> set[tuple[int, int, int]]:
    return {(turn, start, end) for turn, own in enumerate(cuts) for start, end in pairwise([0, *own, -1])}
