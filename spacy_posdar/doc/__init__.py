"""Dialogues on a spaCy Doc."""
