"""Docs made from known turns, for tagging and for training."""

from .doc.gold import make_gold_doc
from .doc.turns import make_dialogue

__all__ = ["make_dialogue", "make_gold_doc"]
