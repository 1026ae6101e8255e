"""Lower the learning rate when the dev score has stopped rising."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry

from ..pipeline.base import NetworkPipe


@registry.callbacks("spacy_posdar.plateau.v1")
def build_plateau_v1(*, patience: int = 20, factor: float = 0.5, score: str = "dialogue_act_acc") -> Callable:
    """For `[training.before_update]`: multiply the rate by `factor` after `patience` epochs with no new best."""
    best, since_epoch = float("-inf"), 0

    def before_update(nlp: Language, info: dict[str, Any]) -> None:
        nonlocal best, since_epoch
        latest = nlp.meta.get("performance", {}).get(score)
        if latest is not None and latest > best:
            best, since_epoch = latest, info["epoch"]
        elif info["epoch"] - since_epoch >= patience:
            since_epoch = info["epoch"]
            for _, pipe in nlp.pipeline:
                if isinstance(pipe, NetworkPipe):
                    pipe.rate_scale *= factor

    return before_update
