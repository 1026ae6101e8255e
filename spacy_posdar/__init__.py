"""Dialogue act tagging for spaCy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wrapt import register_post_import_hook

if TYPE_CHECKING:
    from .analysis import summarise, transitions
    from .doc.turns import make_dialogue
    from .formats import read
    from .labels import explain
    from .nn.positions import position_encodings
    from .pipeline.live import LiveTagger

__version__ = "0.3.0"
__all__ = ["LiveTagger", "explain", "make_dialogue", "position_encodings", "read", "summarise", "transitions"]

_HOMES = {
    "LiveTagger": "pipeline.live",
    "explain": "labels",
    "make_dialogue": "doc.turns",
    "position_encodings": "nn.positions",
    "read": "formats",
    "summarise": "analysis",
    "transitions": "analysis",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


# The extensions need spaCy, which takes seconds to import, so they wait until something else has imported it.
register_post_import_hook(lambda _: import_module(".doc.acts", __name__), "spacy.tokens")
