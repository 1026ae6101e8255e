"""Figures and lists from tagged dialogues, as rows. It knows no model, and imports spaCy only for a Doc."""

from .counts import summarise
from .lists import actions, questions
from .sequences import transitions

__all__ = ["actions", "questions", "summarise", "transitions"]
