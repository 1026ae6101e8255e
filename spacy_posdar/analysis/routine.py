"""Tell talk that only runs the conversation ("Any questions?", "Go ahead") from talk about its subject.

A logistic regression, which `scripts/routine.py` fits. The weights are in routine.json.
"""

import json
import re
from collections.abc import Container
from functools import cache
from importlib.resources import files
from itertools import pairwise, repeat
from typing import Any

from ..records import Utterance

_WORD = re.compile(r"[\w']+|\?")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.replace("’", "'"))


def features(act: Utterance, reply: Utterance | None, common: Container[str]) -> set[str]:
    """Its words and pairs of words, its length and label, and the label of the reply to it.

    A word that is not `common` counts only as a rare one, which is the mark of a subject, or as a name.
    """
    words = [
        lower if (lower := word.lower()) in common else "<name>" if word.istitle() else "<rare>"
        for word in words_of(act.text)
    ]
    found = {*words, *map(" ".join, pairwise(["^", *words, "$"])), f"<{act.label}>"}
    found.add(f"<length {min(len(act.text).bit_length(), 8)}>")
    found.add(f"<rare {min(words.count('<rare>'), 4)}>")
    if reply is not None:
        found.add(f"<reply {reply.label}>")
    return found


def is_routine(group: str, act: Utterance, reply: Utterance | None = None) -> bool:
    """`group` is "question" or "action"."""
    common, groups = _stored()
    weights = map(groups[group]["weights"].get, features(act, reply, common), repeat(0.0))
    return sum(weights, groups[group]["bias"]) > 0


@cache
def _stored() -> tuple[set[str], dict[str, Any]]:
    stored = json.loads(files(__package__).joinpath("routine.json").read_bytes())
    return set(stored["common"]), stored["groups"]
