"""Tell talk that only runs the conversation ("Any questions?", "Go ahead") from talk about its subject.

A logistic regression, which `scripts/routine.py` fits. The weights are in routine.json.
"""

import json
import re
from functools import cache
from importlib.resources import files
from itertools import pairwise, repeat

from ..records import Utterance

_WORD = re.compile(r"[\w']+|\?")
# Scripts without spaces are measured in characters too, so length tells something in any language.
_LENGTHS = [f"<length {size}>" for size in range(9)]


def features(act: Utterance, reply: Utterance | None = None) -> set[str]:
    """Its words and pairs of words, its length and label, and the label of the reply to it."""
    words = _WORD.findall(act.text.lower().replace("’", "'"))
    found = {*words, *map(" ".join, pairwise(["^", *words, "$"])), f"<{act.label}>"}
    found.add(_LENGTHS[min(len(act.text).bit_length(), 8)])
    if reply is not None:
        found.add(f"<reply {reply.label}>")
    return found


def is_routine(group: str, act: Utterance, reply: Utterance | None = None) -> bool:
    """`group` is "question" or "action"."""
    bias, weights = _models()[group]
    return sum(map(weights.get, features(act, reply), repeat(0.0)), bias) > 0


@cache
def _models() -> dict[str, tuple[float, dict[str, float]]]:
    stored = json.loads(files(__package__).joinpath("routine.json").read_bytes())
    return {group: (model["bias"], model["weights"]) for group, model in stored["groups"].items()}
